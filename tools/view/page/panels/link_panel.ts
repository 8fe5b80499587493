// Under a live room: plots of the view's own link, and the controls that spoil it.
import { byId, element, setPressed, setText } from '../dom';
import { Plot } from './plot';
import type { Link, Mode } from '../protocol';
import type { Action, Query } from '../server';

const SAMPLE_SECONDS = 0.25;
/** Bytes come a tick at a time, so their rate is taken over several samples. */
const RATE_SAMPLES = 4;
const MODES = ['joints', 'hybrid'] as const;
const SLIDERS = [
  { name: 'latency', scale: 1000, unit: 'ms' },
  { name: 'jitter', scale: 1000, unit: 'ms' },
  { name: 'loss', scale: 100, unit: '%' },
] as const;

export class LinkPanel {
  private readonly plots;
  private totals: { time: number; bytes: number }[] = [];
  private worstError?: number;
  private mode: Mode = 'joints';
  /** Until the server has heard of a slider's move, its answers would move the slider back. */
  private unheard = false;
  private sending = false;
  private heardAt = 0;

  constructor(private readonly act: (action: Action, query: Query) => Promise<void>) {
    const plot = (title: string, unit: string, color: string, leastTop: number) =>
      new Plot(element('plots'), { title, unit, color, leastTop });
    this.plots = {
      bytes: plot('Received', 'kB/s', '#3cc8d8', 10),
      delay: plot('Delay', 'ms', '#a98bff', 200),
      loss: plot('Loss', '%', '#ffb13d', 10),
      error: plot('Error', 'mm', '#ff5caa', 20),
    };
    for (const { name } of SLIDERS) {
      element(name).addEventListener('input', () => {
        this.unheard = true;
        this.labelSliders();
        if (!this.sending) void this.sendSliders();
      });
    }
    for (const mode of MODES) {
      element(`mode-${mode}`).addEventListener('click', () => void act('mode', { mode }));
    }
  }

  switchMode(): void {
    void this.act('mode', { mode: this.mode === 'joints' ? 'hybrid' : 'joints' });
  }

  /** `askedAt` is when the frame was requested, in seconds. */
  show(link: Link, askedAt: number): void {
    if (link.error !== undefined) this.worstError = Math.max(this.worstError ?? 0, link.error);
    if (link.mode !== this.mode) {
      this.mode = link.mode;
      for (const mode of MODES) setPressed(element(`mode-${mode}`), mode === link.mode);
    }
    if (askedAt - (this.totals.at(-1)?.time ?? -Infinity) < SAMPLE_SECONDS) return;
    this.sample(link, askedAt);
    if (this.sending || askedAt <= this.heardAt) return;
    for (const { name, scale } of SLIDERS) {
      byId(name, HTMLInputElement).valueAsNumber = link.added[name] * scale;
    }
    this.labelSliders();
  }

  private sample(link: Link, time: number): void {
    // The total starts again with each connection.
    this.totals = this.totals.filter(({ bytes }) => bytes <= link.bytes).slice(-RATE_SAMPLES);
    const since = this.totals.at(0);
    this.totals.push({ time, bytes: link.bytes });
    const add = (plot: Plot, value?: number) => plot.add(time, link.connected ? value : undefined);
    add(this.plots.bytes, since && (link.bytes - since.bytes) / (time - since.time) / 1000);
    add(this.plots.delay, 1000 * link.delay);
    add(this.plots.loss, 100 * link.loss);
    add(this.plots.error, this.worstError && 1000 * this.worstError);
    this.worstError = undefined;
  }

  private labelSliders(): void {
    for (const { name, unit } of SLIDERS) {
      setText(element(`${name}-value`), `${byId(name, HTMLInputElement).value} ${unit}`);
    }
  }

  // One request at a time, so that the last position is the one that holds.
  private async sendSliders(): Promise<void> {
    this.sending = true;
    while (this.unheard) {
      this.unheard = false;
      const query: Query = {};
      for (const { name, scale } of SLIDERS) {
        query[name] = byId(name, HTMLInputElement).valueAsNumber / scale;
      }
      await this.act('link', query);
    }
    this.sending = false;
    this.heardAt = performance.now() / 1000;
  }
}
