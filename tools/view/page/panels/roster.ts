import { byId, element, make, matchesWords, nameIn, setText } from '../dom';
import { ListBox } from './list_box';

export interface Entry {
  name: string;
  note: string;
}

const MOST_ROWS = 1000;

/** The left panel: a room's characters, or a file's clips. */
export class Roster {
  readonly list: ListBox<Entry>;
  readonly filter = byId('filter', HTMLInputElement);
  private entries: Entry[] = [];

  constructor(choose: (name: string) => void) {
    const fill = (row: HTMLElement, { name }: Entry) => {
      const note = make('span', 'note');
      row.append(nameIn(make('span', 'name'), name), note);
      return (entry: Entry) => void nameIn(note, entry.note);
    };
    this.list = new ListBox(element('roster'), fill, choose);
    this.filter.addEventListener('input', () => this.refresh());
    this.filter.addEventListener('keydown', (event) => {
      if (event.key !== 'Enter' && event.key !== 'ArrowDown') return;
      event.preventDefault();
      element('roster').focus();
      this.list.step(-Infinity);
    });
  }

  show(heading: string, entries: Entry[]): void {
    setText(element('roster-heading'), heading);
    this.entries = entries;
    this.refresh();
  }

  private refresh(): void {
    const isWanted = matchesWords(this.filter.value);
    const shown = this.entries.filter((entry) => isWanted(entry.name)).slice(0, MOST_ROWS);
    this.list.show(shown);
    const all = this.entries.length;
    setText(element('roster-count'), shown.length < all ? `${shown.length} of ${all}` : `${all}`);
  }
}
