// A knight that plays itself. It patrols, picks a foe, circles it, and slashes or guards by turns.
import type { Command } from 'posewire';
import { MathUtils, Vector3 } from 'three';
import { GATES } from '../shared/level.js';
import { guard } from '../shared/plays.js';
import { type Intent, standStill, turnBetween, UP, yawOf } from '../shared/walker.js';
import type { Knight } from './knight.js';
import { Paths } from './paths.js';

/** It notices a foe from the first distance, fences from the second, and keeps to the third. */
const SIGHT = 8;
const FENCING_RANGE = 2.5;
const BEST_RANGE = 1.8;
/** In radians a second. It is slow enough for a player to get behind it. */
const TURN_SPEED = 4.5;
/** The seconds between two decisions, which leave a player time to answer each slash. */
const PONDERING = [0.6, 1.3] as const;
const CHANCES = { slash: 0.5, guard: 0.25 };

export class Bot {
  foe: Knight | undefined;

  #paths = new Paths(randomGate());
  /** To the left, or if negative to the right. */
  #circling = 0;
  #guards = false;
  #decidesIn = 0;
  #slashes = 0;
  #yaw: number;

  constructor(readonly knight: Knight) {
    this.#yaw = knight.walker.yaw;
  }

  /** `rivals` are the other knights on their feet, and `quarry` those that it may attack. */
  step(seconds: number, rivals: Knight[], quarry: Knight[]): Command[] {
    const { id: character, walker, isOnFeet, phase } = this.knight;
    if (!isOnFeet) {
      [this.foe, this.#guards, this.#yaw] = [undefined, false, walker.yaw];
      return [];
    }
    const guarded = this.#guards;
    this.#decidesIn -= seconds;
    if (this.#decidesIn <= 0 && phase === 'fighting') this.#decide(quarry);

    const intent = phase === 'fighting' ? this.#steer(seconds) : standStill(this.#yaw);
    const others = rivals.map((rival) => rival.walker.position);
    walker.step(intent, seconds, others);
    return [
      { move: { character, position: walker.position, rotation: walker.rotation } },
      { set: { character, parameters: walker.parameters(intent) } },
      ...(this.#guards === guarded ? [] : [guard(character, this.#guards)]),
    ];
  }

  #offsetTo({ walker }: Knight): Vector3 {
    return walker.position.clone().sub(this.knight.walker.position);
  }

  #canFence(foe: Knight): boolean {
    const offset = this.#offsetTo(foe);
    return offset.length() < FENCING_RANGE && Math.abs(offset.y) < 1;
  }

  #decide(quarry: Knight[]): void {
    const distanceTo = (knight: Knight) => this.#offsetTo(knight).length();
    const inSight = quarry.filter((knight) => distanceTo(knight) < SIGHT);
    this.foe = inSight.sort((a, b) => distanceTo(a) - distanceTo(b)).at(0);
    this.#decidesIn = MathUtils.randFloat(...PONDERING);
    this.#circling = MathUtils.randFloatSpread(1);
    this.#guards = false;
    if (!this.foe) return;
    this.#paths = new Paths(this.foe.walker.position.clone());
    if (!this.#canFence(this.foe)) {
      // A chase needs a fresh path more often.
      this.#decidesIn /= 3;
      return;
    }
    const luck = Math.random();
    this.#guards = luck > 1 - CHANCES.guard;
    if (luck < CHANCES.slash) {
      this.knight.slash(this.#slashes++);
      this.knight.walker.lunge(this.#yaw);
    }
  }

  #steer(seconds: number): Intent {
    const { position } = this.knight.walker;
    const foe = this.foe?.isOnFeet && this.#canFence(this.foe) ? this.foe : undefined;
    if (!foe && position.distanceTo(this.#paths.goal) < 1.2) this.#paths = new Paths(randomGate());

    const toward = foe ? this.#offsetTo(foe) : this.#paths.wayFrom(position);
    const most = TURN_SPEED * seconds;
    this.#yaw += MathUtils.clamp(turnBetween(this.#yaw, yawOf(toward)), -most, most);
    return {
      stick: foe ? this.#footwork(toward) : toward,
      yaw: this.#yaw,
      pitch: Math.atan2(toward.y, BEST_RANGE),
      jumps: false,
      guards: this.#guards,
    };
  }

  #footwork(toFoe: Vector3): Vector3 {
    const ahead = toFoe.clone().setY(0).normalize();
    const round = UP.clone().cross(ahead).multiplyScalar(this.#circling);
    return round.addScaledVector(ahead, toFoe.length() - BEST_RANGE).clampLength(0, 1);
  }
}

function randomGate(): Vector3 {
  return GATES[MathUtils.randInt(0, GATES.length - 1)];
}
