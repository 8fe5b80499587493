// A recording's events: a list to search, and marks on the timeline.
import { byId, element, make, nameIn, type Row, Rows, setText } from '../dom';
import type { CharacterEvent, FoundEvents, RecordedEvent } from '../protocol';
import { fetchJson, Pull } from '../server';
import type { Transport } from './transport';

/** Times that are nearer than this are of one tick. */
const SAME_TIME = 1e-4;

/** What it happened to. */
export function subjectOf({ kind, track, name, value }: CharacterEvent): string {
  if (kind === 'marker') return [name, value].filter(Boolean).join(' = ');
  return kind === 'state' ? name : track;
}

export class EventBrowser {
  readonly search = byId('event-search', HTMLInputElement);
  private readonly list = element('found-events');
  private readonly rows = new Rows<RecordedEvent>(
    this.list,
    (event) => JSON.stringify(event),
    (event) => this.row(event),
  );
  private readonly pull = new Pull<[FoundEvents, string]>(([found, words]) =>
    this.take(found, words),
  );
  private found?: FoundEvents;
  /** What that was found by, and a step that waits for the words that are typed now. */
  private words = '';
  private waitingStep?: 1 | -1;
  /** The time that the list is, or is being, centred on. */
  private centre = 0;
  private current?: Element;

  constructor(
    private readonly transport: Transport,
    private readonly choose: (event: RecordedEvent) => void,
  ) {
    this.search.addEventListener('keydown', ({ key }) => key === 'Enter' && this.step(1));
  }

  /** `version` is that of the server's index. */
  update(version: number): void {
    const { time } = this.transport;
    if (this.isNearEdge(time)) this.centre = time;
    const query = { words: this.search.value, time: this.centre };
    this.pull.want(JSON.stringify([query, version]), async () => [
      await fetchJson('events', query),
      query.words,
    ]);
    this.markCurrent(time);
  }

  /** Goes to the next match, or with -1 the previous. */
  step(by: 1 | -1): void {
    this.waitingStep = this.words === this.search.value ? undefined : by;
    if (this.waitingStep) return;
    const { listed = [], marks = [] } = this.found ?? {};
    const ahead = [...listed, ...marks].filter(
      ({ time }) => by * (time - this.transport.time) > SAME_TIME,
    );
    const next = ahead.sort((a, b) => by * (a.time - b.time)).at(0);
    if (next) this.choose(next);
  }

  private isNearEdge(time: number): boolean {
    if (!this.found || this.found.listed.length === 0) return false;
    const { listed, first, count } = this.found;
    const margin = Math.floor(listed.length / 4);
    const isEarly = first > 0 && time < listed[margin].time;
    const isLate = first + listed.length < count && time > listed[listed.length - 1 - margin].time;
    // A list that moved under the pointer could not be clicked.
    return (isEarly || isLate) && !(this.transport.isPlaying && this.list.matches(':hover'));
  }

  private take(found: FoundEvents, words: string): void {
    this.words = words;
    this.found = found;
    setText(element('event-count'), `${found.count}${found.isWhole ? '' : '+'}`);
    this.rows.show(found.listed);
    this.transport.setMarks(
      found.marks.map((event) => ({
        time: event.time,
        kind: event.kind,
        label: `${event.character} ${event.kind} ${subjectOf(event)}`,
        choose: () => this.choose(event),
      })),
    );
    if (this.waitingStep) this.step(this.waitingStep);
  }

  private markCurrent(now: number): void {
    const passed = this.found?.listed.filter(({ time }) => time <= now + SAME_TIME).length ?? 0;
    const current = this.list.children.item(passed - 1) ?? undefined;
    if (current === this.current) return;
    this.current?.removeAttribute('aria-current');
    this.current = current;
    current?.setAttribute('aria-current', 'time');
    if (!(current instanceof HTMLElement) || this.list.matches(':hover')) return;
    this.list.scrollTop = current.offsetTop - this.list.clientHeight / 2;
  }

  private row(event: RecordedEvent): Row<RecordedEvent> {
    const kind = make('span', 'kind', event.kind);
    kind.dataset.kind = event.kind;
    const button = make(
      'button',
      '',
      make('span', 'note', event.time.toFixed(2)),
      nameIn(make('span', 'name'), event.character),
      kind,
      nameIn(make('span', 'name note'), subjectOf(event)),
    );
    button.addEventListener('click', () => this.choose(event));
    return { element: make('li', '', button) };
  }
}
