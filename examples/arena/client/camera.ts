// A camera that circles the arena, and follows the player's knight once there is one.
import { Euler, MathUtils, PerspectiveCamera, Vector3 } from 'three';
import { groundAt, HALF_WIDTH } from '../shared/level.js';

const BOOM = 4.4;
const PIVOT_HEIGHT = 1.75;
/** The boom ends this far to the right, so that the knight does not hide its foe. */
const SHOULDER = 0.8;
/** With a level aim, it looks down by this much. */
const TILT = 0.24;
/** The pivot closes this many times its distance from the knight in a second. */
const FOLLOW_RATE = 14;
/** More than the corners of the near plane. */
const CLEARANCE = 0.2;

function isInLevel({ x, y, z }: Vector3): boolean {
  // It stays inside the walls even when it is above them, clear of the battlements and banners.
  if (Math.max(Math.abs(x), Math.abs(z)) > HALF_WIDTH - 1.5 * CLEARANCE) return true;
  const around = [-CLEARANCE, CLEARANCE];
  return around.some((dx) => around.some((dz) => groundAt(x + dx, z + dz) + CLEARANCE > y));
}

export class Camera extends PerspectiveCamera {
  #pivot: Vector3 | undefined;
  #boom = BOOM;

  constructor() {
    super(52, 1, 0.1, 500);
  }

  /** Once round in two minutes. */
  circle(time: number): void {
    const angle = 0.5 + (2 * Math.PI * time) / 120;
    this.position.set(11.5 * Math.sin(angle), 5.5, 11.5 * Math.cos(angle));
    this.lookAt(0, 1, 0);
  }

  follow(feet: Vector3, aim: { yaw: number; pitch: number }, seconds: number): void {
    const pivot = (this.#pivot ??= feet.clone()).lerp(feet, 1 - Math.exp(-FOLLOW_RATE * seconds));
    const turn = new Euler(TILT - aim.pitch, aim.yaw, 0, 'YXZ');
    const start = pivot.clone().setY(pivot.y + PIVOT_HEIGHT);
    const boom = new Vector3(-SHOULDER / BOOM, 0, -1).applyEuler(turn);
    const along = (length: number) => start.clone().addScaledVector(boom, length);

    // It ducks in front of a wall at once, and eases back out.
    let free = 0;
    while (free < BOOM && !isInLevel(along(free + 0.02))) free += 0.02;
    this.#boom = Math.min(free, MathUtils.damp(this.#boom, free, 5, seconds));
    this.position.copy(along(this.#boom));
    this.lookAt(new Vector3(0, 0, 1).applyEuler(turn).add(this.position));
  }

  /** Whether it has been pushed so near to its knight that the helmet would fill the picture. */
  get isCramped(): boolean {
    return this.#boom < 0.9;
  }
}
