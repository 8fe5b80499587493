// The buttons in the header that turn parts of the picture on and off.
import { element, setPressed } from '../dom';

const AT_FIRST = {
  follow: true,
  meshes: true,
  skeleton: false,
  shapes: false,
  solids: false,
  targets: false,
  ghosts: true,
  original: true,
};

export type SwitchStates = typeof AT_FIRST;
export type Switch = keyof SwitchStates;

export class Switches {
  readonly on: SwitchStates;

  constructor(
    saved: SwitchStates | undefined,
    private readonly changed: () => void,
  ) {
    this.on = { ...AT_FIRST, ...saved };
    for (const name of Object.keys(AT_FIRST) as Switch[]) {
      setPressed(element(name), this.on[name]);
      element(name).addEventListener('click', () => this.flip(name));
    }
  }

  flip(name: Switch): void {
    this.on[name] = !this.on[name];
    setPressed(element(name), this.on[name]);
    this.changed();
  }
}
