// Names come from files and players, so text reaches the page only as text nodes.

export function byId<Type extends HTMLElement>(id: string, type: new () => Type): Type {
  const found = document.getElementById(id);
  if (!(found instanceof type)) throw new Error(`the page has no ${type.name} #${id}`);
  return found;
}

export function element(id: string): HTMLElement {
  return byId(id, HTMLElement);
}

export function make<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  className = '',
  ...children: (Node | string)[]
): HTMLElementTagNameMap[Tag] {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

/** Leaves equal text alone, so that it can be selected and causes no layout. */
export function setText(target: Element, text: string): void {
  if (target.textContent !== text) target.textContent = text;
}

/** Names may differ anywhere, so they are never cut short. They wrap, best after a separator. */
export function nameIn<Target extends HTMLElement>(target: Target, name: string): Target {
  if (target.textContent === name) return target;
  target.replaceChildren(...name.split(/(?<=[/_:|.])/).flatMap((part) => [part, make('wbr')]));
  return target;
}

/** A test of whether a name has every word of a search, in any letter case. */
export function matchesWords(search: string): (name: string) => boolean {
  const words = search.toLowerCase().split(/\s+/);
  return (name) => words.every((word) => name.toLowerCase().includes(word));
}

export function setAttributes(target: Element, attributes: Record<string, string | number>): void {
  for (const [name, value] of Object.entries(attributes)) target.setAttribute(name, String(value));
}

export function makeSvg<Tag extends keyof SVGElementTagNameMap>(
  tag: Tag,
  attributes: Record<string, string | number>,
): SVGElementTagNameMap[Tag] {
  const made = document.createElementNS('http://www.w3.org/2000/svg', tag);
  setAttributes(made, attributes);
  return made;
}

export function setPressed(button: HTMLElement, pressed: boolean): void {
  button.setAttribute('aria-pressed', String(pressed));
}

export function percent(share: number, digits = 0): string {
  return `${(100 * share).toFixed(digits)}%`;
}

export interface Row<Item> {
  element: HTMLElement;
  update?: (item: Item) => void;
}

/** Keeps one row for each key, so that focus and clicks survive an update. */
export class Rows<Item> {
  private rows = new Map<string, Row<Item>>();

  constructor(
    private readonly parent: HTMLElement,
    private readonly keyOf: (item: Item) => string,
    private readonly create: (item: Item) => Row<Item>,
  ) {}

  show(items: readonly Item[]): void {
    const kept = new Map<string, Row<Item>>();
    for (const item of items) {
      let key = this.keyOf(item);
      while (kept.has(key)) key += '\n';
      const row = this.rows.get(key) ?? this.create(item);
      row.update?.(item);
      kept.set(key, row);
    }
    for (const [key, row] of this.rows) if (!kept.has(key)) row.element.remove();
    let next = this.parent.firstElementChild;
    for (const row of kept.values()) {
      if (row.element === next) next = next.nextElementSibling;
      else this.parent.insertBefore(row.element, next);
    }
    this.rows = kept;
  }
}
