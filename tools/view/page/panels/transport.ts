// Under a clip or a recording: the playhead, which the page owns.
import { byId, element, make, percent, setPressed, setText } from '../dom';
import { showToast } from './messages';

export interface Stretch {
  start: number;
  end: number;
  /** A frame or a tick. Steps and drags land on its multiples. */
  step: number;
}

/** Something on the timeline, to click on. */
export interface Mark {
  time: number;
  kind: string;
  label: string;
  choose: () => void;
}

/** A blend or a machine plays on and on, so the scrubber shows the phase of its cycle. */
const ENDLESS: Stretch = { start: 0, end: Infinity, step: 1 / 30 };

/** Seconds, minutes and seconds as in `1:02.5`, or the number of a step as in `#40`. */
function parseTime(text: string, step: number): number | undefined {
  const counted = /^#\s*(\d+)$/.exec(text);
  if (counted) return Number(counted[1]) * step;
  const clock = /^((?:\d+:){0,2}(?:\d+\.?\d*|\.\d+))\s*s?$/.exec(text);
  return clock?.[1].split(':').reduce((sum, part) => 60 * sum + Number(part), 0);
}

export class Transport {
  time = 0;
  private playing = true;
  private held = false;
  private stretch: Stretch = { start: 0, end: 0, step: 1 };
  private setPhase?: (phase: number) => void;
  private readonly scrubber = byId('scrubber', HTMLInputElement);
  readonly clock = byId('clock', HTMLInputElement);

  constructor() {
    element('play-pause').addEventListener('click', () => this.toggle());
    element('step-back').addEventListener('click', () => this.step(-1));
    element('step-on').addEventListener('click', () => this.step(1));
    this.scrubber.addEventListener('input', () => this.drag(this.scrubber.valueAsNumber));
    this.scrubber.addEventListener('pointerdown', () => (this.held = true));
    for (const release of ['pointerup', 'pointercancel']) {
      addEventListener(release, () => (this.held = false));
    }
    this.clock.addEventListener('focus', () => {
      this.isPlaying = false;
      this.clock.select();
    });
    this.clock.addEventListener('change', () => this.takeTyped());
    this.clock.addEventListener('keydown', ({ key }) => key === 'Enter' && this.clock.blur());
    this.clock.addEventListener('blur', () => this.seek(this.time));
  }

  get isPlaying(): boolean {
    return this.playing;
  }

  set isPlaying(playing: boolean) {
    this.playing = playing;
    setPressed(element('play-pause'), playing);
  }

  get isMoving(): boolean {
    return this.playing && this.stretch.end > this.stretch.start;
  }

  private get isEndless(): boolean {
    return this.stretch === ENDLESS;
  }

  /** The time stays as it is, as far as it can. */
  setStretch(stretch: Stretch): void {
    this.stretch = stretch;
    const { isEndless, scrubber } = this;
    scrubber.min = String(stretch.start);
    scrubber.max = String(isEndless ? 1 : stretch.end);
    scrubber.disabled = isEndless && !this.setPhase;
    this.clock.disabled = byId('step-back', HTMLButtonElement).disabled = isEndless;
    setText(element('extent'), isEndless ? 's' : `/ ${stretch.end.toFixed(2)} s`);
    this.setMarks([]);
    this.seek(this.time);
  }

  /** With `setPhase`, the scrubber can be dragged. */
  setEndless(setPhase?: (phase: number) => void): void {
    this.setPhase = setPhase;
    this.setStretch(ENDLESS);
  }

  setMarks(marks: readonly Mark[]): void {
    const { start, end } = this.stretch;
    const buttons = marks.map(({ time, kind, label, choose }) => {
      const button = make('button');
      button.tabIndex = -1;
      button.dataset.kind = kind;
      button.title = `${time.toFixed(2)} s: ${label}`;
      button.style.left = percent((time - start) / (end - start || 1), 2);
      button.addEventListener('click', choose);
      return button;
    });
    element('markers').replaceChildren(...buttons);
  }

  showPhase(phase: number): void {
    if (this.isEndless && !this.held) this.placeScrubber(phase, phase);
  }

  toggle(): void {
    this.isPlaying = !this.playing;
    if (!this.playing && !this.isEndless) this.seek(this.snapped(this.time));
  }

  step(count: number): void {
    if (this.isEndless && count < 0) return;
    const { step } = this.stretch;
    // From between two frames, one step is to the next of them.
    const round = count > 0 ? Math.floor : Math.ceil;
    this.stopAt((round(this.time / step + Math.sign(count) / 100) + count) * step);
  }

  stopAt(time: number): void {
    this.isPlaying = false;
    this.seek(time);
  }

  seek(time: number): void {
    const { start, end, step } = this.stretch;
    this.time = Math.min(Math.max(time, start), end);
    if (document.activeElement !== this.clock) this.clock.value = this.time.toFixed(3);
    const count = Math.floor(this.time / step + 0.01);
    setText(element('step-count'), this.isEndless ? '' : `#${count}`);
    if (!this.isEndless) this.placeScrubber(this.time, (this.time - start) / (end - start || 1));
  }

  advance(seconds: number): void {
    if (!this.isMoving || this.held) return;
    const { start, end } = this.stretch;
    const speed = Number(byId('speed', HTMLSelectElement).value);
    this.seek(start + ((this.time - start + speed * seconds) % (end - start)));
  }

  private snapped(time: number): number {
    const { step, end } = this.stretch;
    const nearest = Math.round(time / step) * step;
    return end - time < Math.abs(nearest - time) ? end : nearest;
  }

  private drag(value: number): void {
    if (this.isEndless) {
      this.placeScrubber(value, value);
      this.setPhase?.(value);
    } else {
      this.seek(this.snapped(value));
    }
  }

  private takeTyped(): void {
    const time = parseTime(this.clock.value.trim(), this.stretch.step);
    if (time === undefined) showToast('Type a time such as 12.5, 1:02.5 or #40.', 'bad');
    else this.stopAt(time);
  }

  private placeScrubber(value: number, share: number): void {
    this.scrubber.valueAsNumber = value;
    this.scrubber.style.setProperty('--done', percent(share, 2));
  }
}
