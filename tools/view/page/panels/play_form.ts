// In a room: the clips that fit the selected character, to search and play.
import { byId, element, make, matchesWords, nameIn, type Row, Rows, setText } from '../dom';
import { fetchJson, Pull, type Query } from '../server';

const MOST_ROWS = 500;

/** Those of the rig's own file come first, since others may share only a few of its joints. */
async function fetchClips(rig: string): Promise<string[]> {
  const clips = await fetchJson<string[]>('clips', { rig });
  const isOwn = (clip: string) => clip.split('/')[0] === rig.split('/')[0];
  return [...clips.filter(isOwn), ...clips.filter((clip) => !isOwn(clip))];
}

export class PlayForm {
  private readonly search = byId('clip-name', HTMLInputElement);
  private readonly rows = new Rows<string>(element('clips'), String, (clip) => this.row(clip));
  private readonly pull = new Pull<string[]>((clips) => {
    this.clips = clips;
    this.refresh();
  });
  private clips: string[] = [];

  constructor(private readonly send: (query: Query) => void) {
    this.search.addEventListener('input', () => this.refresh());
    element('play-form').addEventListener('submit', (event) => {
      event.preventDefault();
      // A name that matches nothing is sent too: it may be an alias, or get a suggestion.
      const typed = this.search.value;
      this.play(this.clips.includes(typed) ? typed : (this.matches().at(0) ?? typed));
    });
  }

  /** `version` is that of the rig's list. */
  show(rig: string, version: number, mayPlay: boolean): void {
    this.pull.want(JSON.stringify([rig, version]), () => fetchClips(rig));
    byId('clip-choices', HTMLFieldSetElement).disabled = !mayPlay;
    for (const id of ['play', 'play-settings']) element(id).hidden = !mayPlay;
  }

  private matches(): string[] {
    return this.clips.filter(matchesWords(this.search.value));
  }

  private refresh(): void {
    const shown = this.matches().slice(0, MOST_ROWS);
    const all = this.clips.length;
    this.rows.show(shown);
    setText(element('clip-count'), shown.length < all ? `${shown.length} of ${all}` : `${all}`);
  }

  private play(clip: string): void {
    const weight = byId('weight', HTMLInputElement);
    if (!weight.reportValidity()) return;
    this.send({
      clip,
      priority: byId('priority', HTMLSelectElement).value,
      weight: weight.valueAsNumber / 100,
      looped: byId('looped', HTMLInputElement).checked,
    });
  }

  private row(clip: string): Row<string> {
    const button = nameIn(make('button', 'name'), clip);
    button.type = 'button';
    button.addEventListener('click', () => this.play(clip));
    return { element: button };
  }
}
