// The keyboard and the mouse.
import { MathUtils, Vector3 } from 'three';
import { type Intent, UP } from '../shared/walker.js';

const RADIANS_PER_PIXEL = 0.0026;
/** For the arrow keys, in radians a second. */
const TURN_SPEED = 2.8;
const MOST_PITCH = 0.6;

/** By their places on the keyboard, so they suit any layout. */
const BUTTONS = {
  forward: ['KeyW'],
  back: ['KeyS'],
  left: ['KeyA'],
  right: ['KeyD'],
  turnLeft: ['ArrowLeft'],
  turnRight: ['ArrowRight'],
  lookUp: ['ArrowUp'],
  lookDown: ['ArrowDown'],
  jump: ['Space'],
  slash: ['Mouse0', 'KeyF'],
  guard: ['Mouse2', 'KeyQ'],
};
type Button = keyof typeof BUTTONS;

export interface Input extends Intent {
  slashes: boolean;
}

export class Controls {
  yaw = 0;
  pitch = 0;

  readonly #held = new Set<string>();
  /** Since the last frame, so that a tap between two frames counts. */
  readonly #pressed = new Set<string>();

  constructor(canvas: HTMLCanvasElement) {
    const hasMouse = () => document.pointerLockElement === canvas;
    addEventListener('keydown', ({ code, target, repeat, ctrlKey, metaKey, altKey }) => {
      const isForPanel = target instanceof HTMLInputElement && !code.startsWith('Key');
      if (!repeat && !isForPanel && !ctrlKey && !metaKey && !altKey) this.#press(code);
    });
    addEventListener('keyup', ({ code }) => this.#held.delete(code));
    addEventListener('blur', () => this.#held.clear());

    canvas.addEventListener('mousedown', ({ button }) => {
      if (hasMouse()) this.#press(`Mouse${button}`);
      // A browser refuses this just after Esc. The next click will do.
      else Promise.resolve(canvas.requestPointerLock()).catch(() => undefined);
    });
    canvas.addEventListener('contextmenu', (event) => event.preventDefault());
    addEventListener('mouseup', ({ button }) => this.#held.delete(`Mouse${button}`));
    addEventListener('mousemove', ({ movementX, movementY }) => {
      if (hasMouse()) this.#aim(-movementX * RADIANS_PER_PIXEL, -movementY * RADIANS_PER_PIXEL);
    });
  }

  /** Call it once a frame. */
  read(seconds: number): Input {
    const isDown = (button: Button) =>
      BUTTONS[button].some((code) => this.#held.has(code) || this.#pressed.has(code));
    const axis = (plus: Button, minus: Button) => Number(isDown(plus)) - Number(isDown(minus));
    const turn = TURN_SPEED * seconds;
    this.#aim(axis('turnLeft', 'turnRight') * turn, (axis('lookUp', 'lookDown') * turn) / 2);
    const stick = new Vector3(axis('left', 'right'), 0, axis('forward', 'back')).normalize();
    const input = {
      stick: stick.applyAxisAngle(UP, this.yaw),
      yaw: this.yaw,
      pitch: this.pitch,
      jumps: isDown('jump'),
      guards: isDown('guard'),
      slashes: isDown('slash'),
    };
    this.#pressed.clear();
    return input;
  }

  #press(code: string): void {
    this.#held.add(code);
    this.#pressed.add(code);
  }

  #aim(left: number, up: number): void {
    this.yaw += left;
    this.pitch = MathUtils.clamp(this.pitch + up, -MOST_PITCH, MOST_PITCH);
  }
}
