// A blend space, with a point to drag over it.
import { makeSvg, percent, setAttributes, setText } from '../dom';
import type { Blend } from '../protocol';

export type Range = [least: number, most: number];

const WIDTH = 300;
const MARGIN = { x: 34, y: 26 };
/** A point that is dropped this near a sample lands on it. */
const SNAP = 6;

/** The range of each parameter that a blend's samples span. */
export function rangesOf({ parameters, samples }: Blend): Range[] {
  return parameters.map((_, axis) => {
    const values = samples.map(({ at }) => at[axis]);
    const [least, most] = [Math.min(...values), Math.max(...values)];
    return least < most ? [least, most] : [least - 1, most + 1];
  });
}

export class BlendPad {
  readonly element: SVGSVGElement;
  private readonly ranges: Range[];
  private readonly height: number;
  private readonly places: number[][];
  private readonly halos: SVGElement[];
  private readonly shares: SVGElement[];
  private readonly point = makeSvg('circle', { class: 'point', r: 6 });

  /** `move` is given a value for each of the blend's parameters. */
  constructor(
    readonly blend: Blend,
    move: (values: number[]) => void,
  ) {
    this.ranges = rangesOf(blend);
    this.height = blend.parameters.length > 1 ? 210 : 84;
    const places = (this.places = blend.samples.map(({ at }) => this.placeOf(at)));
    this.halos = places.map(([cx, cy]) => makeSvg('circle', { class: 'halo', cx, cy }));
    this.shares = places.map(([x, y]) =>
      makeSvg('text', { class: 'share start', x: x + 7, y: y + 4 }),
    );
    const lines = [...blend.triangles, ...blend.hull].map((corners) =>
      makeSvg('polygon', { points: corners.map((sample) => places[sample]).join(' ') }),
    );
    const dots = places.map(([cx, cy]) => makeSvg('circle', { class: 'sample', cx, cy, r: 3 }));
    this.element = makeSvg('svg', { viewBox: `0 0 ${WIDTH} ${this.height}`, class: 'pad' });
    this.element.append(...lines, ...this.halos, ...dots, ...this.labels(), ...this.shares);
    this.element.append(this.point);

    this.element.addEventListener('pointerdown', (event) => {
      this.element.setPointerCapture(event.pointerId);
      move(this.valuesAt(event));
    });
    this.element.addEventListener('pointermove', (event) => {
      if (this.element.hasPointerCapture(event.pointerId)) move(this.valuesAt(event));
    });
  }

  showPoint(values: readonly number[]): void {
    const [x, y] = this.placeOf(values);
    const within = (value: number, most: number) => Math.min(Math.max(value, 4), most - 4);
    setAttributes(this.point, { cx: within(x, WIDTH), cy: within(y, this.height) });
  }

  showWeights(weights: readonly number[]): void {
    weights.forEach((weight, sample) => {
      setAttributes(this.halos[sample], { r: 15 * Math.sqrt(Math.max(weight, 0)) });
      setText(this.shares[sample], weight >= 0.005 ? percent(weight) : '');
    });
  }

  private labels(): SVGElement[] {
    const order = [...this.places.keys()].sort((a, b) => this.places[a][0] - this.places[b][0]);
    return this.blend.samples.map(({ clip }, sample) => {
      const [x, y] = this.places[sample];
      // Along one line, neighbours take turns at two heights.
      const lift = this.ranges.length === 1 && order.indexOf(sample) % 2 === 1 ? 24 : 11;
      const isAtEdge = Math.abs(x - WIDTH / 2) > 0.35 * WIDTH && clip.length > 10;
      const side = x < WIDTH / 2 ? { x: 4, class: 'start' } : { x: WIDTH - 4, class: 'end' };
      const label = makeSvg('text', { x, y: y - lift, ...(isAtEdge ? side : {}) });
      setText(label, clip);
      return label;
    });
  }

  private placeOf(values: readonly number[]): number[] {
    const [x, y = 0.5] = this.ranges.map(
      ([least, most], axis) => (values[axis] - least) / (most - least),
    );
    return [
      MARGIN.x + x * (WIDTH - 2 * MARGIN.x),
      this.height - MARGIN.y - y * (this.height - 2 * MARGIN.y),
    ];
  }

  private valuesAt({ clientX, clientY }: PointerEvent): number[] {
    const toPad = this.element.getScreenCTM()?.inverse();
    const pointer = new DOMPoint(clientX, clientY).matrixTransform(toPad);
    const x = Math.min(Math.max(pointer.x, 0), WIDTH);
    const y = Math.min(Math.max(pointer.y, 0), this.height);
    const isFlat = this.ranges.length === 1;
    const near = this.places.findIndex(
      ([px, py]) => Math.hypot(px - x, isFlat ? 0 : py - y) < SNAP,
    );
    if (near >= 0) return this.blend.samples[near].at.slice(0, this.ranges.length);
    const shares = [
      (x - MARGIN.x) / (WIDTH - 2 * MARGIN.x),
      (this.height - MARGIN.y - y) / (this.height - 2 * MARGIN.y),
    ];
    return this.ranges.map(([least, most], axis) => least + shares[axis] * (most - least));
  }
}
