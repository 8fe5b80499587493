// For a set's blend or machine: its parameters, and the panels that show what they do.
import { element, make, nameIn, percent, setText } from '../dom';
import type { Blend, Graph, Rehearsal, Take } from '../protocol';
import type { Query } from '../server';
import { BlendPad, type Range, rangesOf } from './blend_pad';
import { MachinePanel, tidy } from './machine_panel';

/** The blends that a graph is, or plays. */
function blendsOf(graph: Graph, takes: readonly Take[]): Blend[] {
  if (graph.kind === 'blend') return [graph];
  const played = new Set(graph.states.map(({ play }) => play));
  return takes.filter(
    (take): take is Take & Blend => take.kind === 'blend' && played.has(take.name),
  );
}

/** For each parameter, a range that covers every sample, and both sides of every bound. */
function parametersOf(graph: Graph, blends: readonly Blend[]): Map<string, Range> {
  const ranges = new Map<string, Range>();
  const cover = (name: string, ...values: number[]) => {
    const all = [...(ranges.get(name) ?? []), ...values];
    ranges.set(name, [Math.min(...all), Math.max(...all)]);
  };
  for (const blend of blends) {
    rangesOf(blend).forEach((range, axis) => cover(blend.parameters[axis], ...range));
  }
  const conditions = graph.kind === 'machine' ? graph.transitions.flatMap(({ when }) => when) : [];
  for (const { parameter, above, below } of conditions) {
    const beyond = (bound: number) => Math.abs(bound) || 1;
    if (above !== undefined) cover(parameter, 0, above, above + beyond(above));
    if (below !== undefined) cover(parameter, 0, below + beyond(below), below - beyond(below));
  }
  return ranges;
}

export class SetPanel {
  private inputs = new Map<string, { slider: HTMLInputElement; number: HTMLInputElement }>();
  private graph?: Graph;
  private blends: Blend[] = [];
  private machine?: MachinePanel;
  private pad?: BlendPad;

  /** A parameter keeps its value from one graph to the next, as a character's does. */
  constructor(
    readonly values: Map<string, number>,
    private readonly cue: (query: Query) => void,
  ) {}

  /** The parameters that the graph reads, as a frame is asked for with. */
  get query(): Query {
    return Object.fromEntries(
      [...this.inputs.keys()].map((name) => [`set.${name}`, this.valueOf(name)]),
    );
  }

  /** `takes` are all that the file has. */
  setGraph(graph: Graph | undefined, takes: readonly Take[]): void {
    this.graph = graph;
    this.blends = graph ? blendsOf(graph, takes) : [];
    this.machine = graph?.kind === 'machine' ? new MachinePanel(graph, this.cue) : undefined;
    element('machine').hidden = !this.machine;
    this.setPad(this.blends.at(0));
    this.inputs = new Map();
    const ranges = graph ? [...parametersOf(graph, this.blends)] : [];
    element('parameters').replaceChildren(...ranges.map(([name, range]) => this.row(name, range)));
    element('parameter-section').hidden = ranges.length === 0;
    for (const [name] of ranges) this.set(name, this.valueOf(name));
  }

  show({ state, mixes }: Rehearsal): void {
    this.machine?.show(state, (name) => this.valueOf(name));
    // In a state that plays a clip the last blend stays, so that nothing moves under the pointer.
    const states = this.graph?.kind === 'machine' ? this.graph.states : [];
    const played = states.find(({ name }) => name === state)?.play;
    const blend = this.blends.find(({ name }) => name === played);
    if (blend && blend !== this.pad?.blend) this.setPad(blend);
    element('blend').classList.toggle('idle', this.machine !== undefined && !blend);
    const mix = mixes.find((each) => each.blend === this.pad?.blend.name);
    if (mix) this.pad?.showWeights(mix.weights);
  }

  private valueOf(name: string): number {
    return this.values.get(name) ?? 0;
  }

  private set(name: string, value: number): void {
    const inputs = this.inputs.get(name);
    if (!inputs || !Number.isFinite(value)) return;
    this.values.set(name, value);
    const { slider, number } = inputs;
    slider.valueAsNumber = value;
    const [least, most] = [Number(slider.min), Number(slider.max)];
    slider.style.setProperty('--done', percent((slider.valueAsNumber - least) / (most - least)));
    if (document.activeElement !== number) number.value = tidy(value);
    this.showPoint();
  }

  private showPoint(): void {
    this.pad?.showPoint(this.pad.blend.parameters.map((name) => this.valueOf(name)));
  }

  private setPad(blend?: Blend): void {
    element('blend').hidden = !blend;
    this.pad =
      blend &&
      new BlendPad(blend, (values) => {
        document.querySelector<HTMLElement>('input:focus')?.blur();
        blend.parameters.forEach((name, axis) => this.set(name, values[axis]));
      });
    element('pad').replaceChildren(...(this.pad ? [this.pad.element] : []));
    const [across, up] = blend?.parameters ?? [];
    setText(element('blend-name'), blend?.name ?? '');
    setText(element('blend-axes'), up ? `${across} →  ${up} ↑` : `${across} →`);
    this.showPoint();
  }

  private row(name: string, [least, most]: Range): HTMLElement {
    const input = (type: string, label: string) => {
      const made = Object.assign(make('input'), { type, step: 'any', ariaLabel: label });
      made.addEventListener('input', () => this.set(name, made.valueAsNumber));
      return made;
    };
    const slider = Object.assign(input('range', `Slide ${name}`), { min: least, max: most });
    const number = input('number', name);
    this.inputs.set(name, { slider, number });
    return make('li', '', nameIn(make('span', 'name'), name), slider, number);
  }
}
