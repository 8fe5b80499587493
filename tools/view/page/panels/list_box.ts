import { make, type Row, Rows } from '../dom';

let lastId = 0;

/** A list of named things, of which one may be chosen by pointer or by the arrow keys. */
export class ListBox<Item extends { name: string }> {
  private readonly rows: Rows<Item>;
  private items: readonly Item[] = [];
  private chosen?: string;
  private isChosenInView = true;

  constructor(
    private readonly list: HTMLElement,
    fill: (row: HTMLElement, item: Item) => Row<Item>['update'],
    private readonly choose: (name: string) => void,
  ) {
    const create = (item: Item) => {
      const element = make('li');
      element.id = `option-${++lastId}`;
      element.setAttribute('role', 'option');
      element.addEventListener('click', () => choose(item.name));
      return { element, update: fill(element, item) };
    };
    this.rows = new Rows(list, (item) => item.name, create);
    list.addEventListener('keydown', (event) => {
      const step = { ArrowUp: -1, ArrowDown: 1, Home: -Infinity, End: Infinity }[event.key];
      if (step === undefined) return;
      event.preventDefault();
      this.step(step);
    });
  }

  show(items: readonly Item[]): void {
    this.items = items;
    this.rows.show(items);
    this.markChosen();
  }

  setChosen(name: string | undefined): void {
    if (name === this.chosen) return;
    this.chosen = name;
    this.isChosenInView = false;
    this.markChosen();
  }

  step(by: number): void {
    const index = Math.min(Math.max(this.chosenIndex() + by, 0), this.items.length - 1);
    if (index >= 0) this.choose(this.items[index].name);
  }

  private chosenIndex(): number {
    return this.items.findIndex((item) => item.name === this.chosen);
  }

  private markChosen(): void {
    const row = this.list.children.item(this.chosenIndex());
    const marked = this.list.querySelector('[aria-selected]');
    if (marked === row) return;
    marked?.removeAttribute('aria-selected');
    row?.setAttribute('aria-selected', 'true');
    this.list.setAttribute('aria-activedescendant', row?.id ?? '');
    if (!(row instanceof HTMLElement) || this.isChosenInView) return;
    // Only the list scrolls, since in a small window the page could too.
    const { list } = this;
    const least = row.offsetTop + row.offsetHeight - list.clientHeight;
    list.scrollTop = Math.min(Math.max(list.scrollTop, least), row.offsetTop);
    this.isChosenInView = true;
  }
}
