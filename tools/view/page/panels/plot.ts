import { make, setText } from '../dom';

const PLOT_SECONDS = 30;

/** The least of 1, 2, 5, 10, 20 and so on that a value does not pass. */
function roundUp(value: number): number {
  const decade = 10 ** Math.floor(Math.log10(value));
  return decade * ([1, 2, 5].find((step) => step * decade >= value) ?? 10);
}

export interface PlotStyle {
  title: string;
  unit: string;
  color: string;
  /** The scale never tops out below this, so that noise stays flat. */
  leastTop: number;
}

/** One quantity over the last half minute, from zero. */
export class Plot {
  private readonly reading = make('output');
  private readonly top = make('span', 'top');
  private readonly canvas = make('canvas');
  private samples: { time: number; value?: number }[] = [];

  constructor(
    parent: HTMLElement,
    private readonly style: PlotStyle,
  ) {
    this.reading.setAttribute('aria-label', style.title);
    this.reading.setAttribute('aria-live', 'off');
    const caption = make('figcaption', '', make('span', 'note', style.title), this.reading);
    parent.append(make('figure', '', caption, make('div', 'graph', this.canvas, this.top)));
  }

  /** No value leaves a gap. */
  add(time: number, value?: number): void {
    this.samples = this.samples.filter((sample) => sample.time > time - PLOT_SECONDS);
    this.samples.push({ time, value });
    const digits = value?.toFixed(value < 100 ? 1 : 0);
    setText(this.reading, digits === undefined ? '–' : `${digits} ${this.style.unit}`);
    this.draw(time);
  }

  private draw(now: number): void {
    const { canvas, style } = this;
    const width = (canvas.width = canvas.clientWidth * devicePixelRatio);
    const height = (canvas.height = canvas.clientHeight * devicePixelRatio);
    const pen = canvas.getContext('2d');
    if (!pen) return;
    const top = roundUp(Math.max(style.leastTop, ...this.samples.map(({ value }) => value ?? 0)));
    setText(this.top, String(top));
    pen.strokeStyle = style.color;
    pen.fillStyle = `${style.color}30`;
    pen.lineWidth = 1.5 * devicePixelRatio;
    pen.lineJoin = 'round';

    const runs: [number, number][][] = [[]];
    for (const { time, value } of this.samples) {
      const x = width * (1 - (now - time) / PLOT_SECONDS);
      const y = pen.lineWidth / 2 + (height - pen.lineWidth) * (1 - (value ?? 0) / top);
      if (value === undefined) runs.push([]);
      else runs[runs.length - 1].push([x, y]);
    }
    for (const run of runs.filter((points) => points.length > 1)) {
      pen.beginPath();
      for (const [x, y] of run) pen.lineTo(x, y);
      pen.stroke();
      pen.lineTo(run[run.length - 1][0], height);
      pen.lineTo(run[0][0], height);
      pen.fill();
    }
  }
}
