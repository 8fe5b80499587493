import { make, type Row, Rows } from './dom';

let lastId = 0;

/** A list of named things, of which one may be chosen by pointer or by the arrow keys. */
export class ListBox<Item extends { name: string }> {
  private readonly rows: Rows<Item>;
  private items: readonly Item[] = [];
  private chosen?: string;

  constructor(
    private readonly list: HTMLElement,
    fill: (row: HTMLElement, item: Item) => Row<Item>['update'],
    private readonly choose: (name: string) => void,
  ) {
    const create = (item: Item) => {
      const element = make('li');
      element.id = `option-${++lastId}`;
      element.title = item.name;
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
    this.markChosen()?.scrollIntoView({ block: 'nearest' });
  }

  step(by: number): void {
    const index = Math.min(Math.max(this.chosenIndex() + by, 0), this.items.length - 1);
    if (index >= 0) this.choose(this.items[index].name);
  }

  private chosenIndex(): number {
    return this.items.findIndex((item) => item.name === this.chosen);
  }

  private markChosen(): Element | undefined {
    const row = this.list.children[this.chosenIndex()] as Element | undefined;
    const marked = this.list.querySelector('[aria-selected]') ?? undefined;
    if (marked === row) return row;
    marked?.removeAttribute('aria-selected');
    row?.setAttribute('aria-selected', 'true');
    this.list.setAttribute('aria-activedescendant', row?.id ?? '');
    return row;
  }
}
