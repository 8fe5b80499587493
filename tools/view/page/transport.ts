// Under a clip or a recording: the playhead, which the page owns.
import { byId, element, make, percent, setPressed, setText } from './dom';

export interface Stretch {
  start: number;
  end: number;
  /** What one press of an arrow key moves by. */
  step: number;
  markers: number[];
}

export class Transport {
  time = 0;
  private playing = true;
  private held = false;
  private stretch: Stretch = { start: 0, end: 0, step: 1, markers: [] };
  private readonly scrubber = byId('scrubber', HTMLInputElement);

  constructor() {
    element('play-pause').addEventListener('click', () => this.toggle());
    element('step-back').addEventListener('click', () => this.step(-1));
    element('step-on').addEventListener('click', () => this.step(1));
    this.scrubber.addEventListener('input', () => this.seek(this.scrubber.valueAsNumber));
    this.scrubber.addEventListener('pointerdown', () => (this.held = true));
    for (const release of ['pointerup', 'pointercancel']) {
      addEventListener(release, () => (this.held = false));
    }
  }

  get isMoving(): boolean {
    return this.playing && this.stretch.end > this.stretch.start;
  }

  /** The time stays as it is, as far as it can. */
  setStretch(stretch: Stretch): void {
    const { start, end, markers } = (this.stretch = stretch);
    this.scrubber.min = String(start);
    this.scrubber.max = String(end);
    const ticks = markers.map((time) => {
      const tick = make('i');
      tick.style.left = percent((time - start) / (end - start || 1), 2);
      return tick;
    });
    element('markers').replaceChildren(...ticks);
    this.seek(this.time);
  }

  toggle(): void {
    this.playing = !this.playing;
    setPressed(element('play-pause'), this.playing);
  }

  step(count: number): void {
    if (this.playing) this.toggle();
    const { step } = this.stretch;
    this.seek((Math.round(this.time / step) + count) * step);
  }

  seek(time: number): void {
    const { start, end } = this.stretch;
    this.time = Math.min(Math.max(time, start), end);
    this.scrubber.valueAsNumber = this.time;
    this.scrubber.style.setProperty('--done', percent((this.time - start) / (end - start || 1), 2));
    setText(element('clock'), `${this.time.toFixed(2)} / ${end.toFixed(2)} s`);
  }

  advance(seconds: number): void {
    if (!this.isMoving || this.held) return;
    const { start, end } = this.stretch;
    const speed = Number(byId('speed', HTMLSelectElement).value);
    this.seek(start + ((this.time - start + speed * seconds) % (end - start)));
  }
}
