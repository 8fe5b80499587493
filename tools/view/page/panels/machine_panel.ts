// A machine's states, its triggers, and the ways out of the state that it is in.
import { element, make, nameIn, setPressed } from '../dom';
import type { Condition, Machine, Transition } from '../protocol';
import type { Query } from '../server';

export function tidy(value: number): string {
  return String(Number(value.toPrecision(4)));
}

/** The server compares in floats, so a parameter that is set to the very bound does not pass it. */
function holds({ above = -Infinity, below = Infinity }: Condition, value: number): boolean {
  return Math.fround(value) > above && Math.fround(value) < below;
}

function wordsFor({ parameter, above, below }: Condition): string {
  if (above === undefined) return `${parameter} < ${tidy(below ?? Infinity)}`;
  if (below === undefined) return `${parameter} > ${tidy(above)}`;
  return `${tidy(above)} < ${parameter} < ${tidy(below)}`;
}

export class MachinePanel {
  private readonly states = new Map<string, HTMLElement>();
  private state?: string;
  private conditions: [Condition, HTMLElement][] = [];

  constructor(
    private readonly machine: Machine,
    cue: (query: Query) => void,
  ) {
    const button = (name: string, title: string, query: Query) => {
      const made = nameIn(make('button', 'name'), name);
      made.title = title;
      made.addEventListener('click', () => cue(query));
      return made;
    };
    for (const { name, play } of machine.states) {
      this.states.set(name, button(name, `Plays ${play}. Click to start here`, { state: name }));
    }
    element('states').replaceChildren(...this.states.values());
    const triggers = new Set(machine.transitions.map(({ on }) => on).filter(Boolean));
    element('triggers').replaceChildren(
      ...[...triggers].map((trigger) => button(trigger, 'Fire this trigger', { trigger })),
    );
  }

  show(state: string, valueOf: (parameter: string) => number): void {
    if (state !== this.state) {
      this.state = state;
      for (const [name, button] of this.states) setPressed(button, name === state);
      this.conditions = [];
      const exits = this.machine.transitions.filter(({ from, to }) =>
        from === undefined ? to !== state : from === state,
      );
      element('transitions').replaceChildren(...exits.map((exit) => this.row(exit)));
    }
    for (const [condition, label] of this.conditions) {
      label.className = holds(condition, valueOf(condition.parameter)) ? 'met' : 'unmet';
    }
  }

  private row({ to, on, when, after }: Transition): HTMLElement {
    const row = make('li', '', make('b', 'name', `→ ${to}`));
    if (on) row.append(make('span', 'note', `on ${on}`));
    if (after > 0) row.append(make('span', 'note', `after ${tidy(after)} cycles`));
    for (const condition of when) {
      this.conditions.push([condition, row.appendChild(make('span', '', wordsFor(condition)))]);
    }
    return row;
  }
}
