// How a knight gets about. The page runs this for its player, and the server for each bot.
import type { WorldTransform } from 'posewire';
import { MathUtils, Quaternion, Vector3 } from 'three';
import { groundAt, HALF_WIDTH, heightOf, LEVEL } from './level.js';
import { runSpeed, WALK_SPEED } from './rules.js';

/** What a player or a bot is trying to do. */
export interface Intent {
  /** Where to go, in the world. A length of 1 is full speed. */
  stick: Vector3;
  /** Where it aims. 0 faces +Z, and more turns left or up. */
  yaw: number;
  pitch: number;
  jumps: boolean;
  guards: boolean;
}

export const UP: Readonly<Vector3> = new Vector3(0, 1, 0);
export const RADIUS = 0.4;
/** Anything higher is a wall, and anything deeper is a fall. */
export const STEP_HEIGHT = 0.4;

/** Full speed in a fifth of a second: brisk, but the blend still passes through the walk. */
const ACCELERATION = 22;
const AIR_ACCELERATION = 6;
/** A jump of about a metre, which is over sooner than it would be on Earth. */
const GRAVITY = 17;
const JUMP_SPEED = 5.8;
/** A slash steps about a third of a metre into its victim. */
const LUNGE_SPEED = 3.8;
/** The body closes this many times its angle from the aim in a second. */
const TURN_RATE = 12;
/** How far a standing knight twists before its feet follow. */
const MOST_TWIST = 0.7;
/** Faster than a run, so that walls hold, but a body that drops past a ledge is eased off it. */
const EJECT_SPEED = 9;
/** At any speed, a step is then far shorter than `RADIUS`. */
const LONGEST_STEP = 1 / 60;

export const yawOf = ({ x, z }: Vector3) => Math.atan2(x, z);
export const facing = (yaw: number) => new Vector3(Math.sin(yaw), 0, Math.cos(yaw));
export const turnBetween = (from: number, to: number) =>
  MathUtils.euclideanModulo(to - from + Math.PI, 2 * Math.PI) - Math.PI;

export function standStill(yaw: number): Intent {
  return { stick: new Vector3(), yaw, pitch: 0, jumps: false, guards: false };
}

export class Walker {
  readonly position = new Vector3();
  readonly velocity = new Vector3();
  yaw = 0;
  isAirborne = false;

  get rotation(): Quaternion {
    return new Quaternion().setFromAxisAngle(UP, this.yaw);
  }

  /** Takes the place that a character's root has. */
  follow(root: Pick<WorldTransform, 'position' | 'rotation'>): void {
    this.position.copy(root.position);
    this.yaw = 2 * Math.atan2(root.rotation.y, root.rotation.w);
  }

  /** Replaces its velocity over the ground. */
  shove({ x, z }: { x: number; z: number }): void {
    this.velocity.set(x, this.velocity.y, z);
  }

  lunge(yaw: number): void {
    if (!this.isAirborne) this.shove(facing(yaw).multiplyScalar(LUNGE_SPEED));
  }

  /** `others` are the places of the knights that it must go round. */
  step(intent: Intent, seconds: number, others: readonly Vector3[] = []): void {
    if (intent.jumps && !this.isAirborne) {
      this.velocity.y = JUMP_SPEED;
      this.isAirborne = true;
    }
    const steps = Math.ceil(seconds / LONGEST_STEP);
    for (let step = 0; step < steps; ++step) {
      const dt = seconds / steps;
      this.#turn(intent, dt);
      this.#accelerate(intent, dt);
      this.position.addScaledVector(this.velocity, dt);
      for (const other of others) this.#avoid(other, dt);
      this.#avoidLevel(dt);
      this.#fall(dt);
    }
  }

  /** What the knight's set reads. The velocity is the true one, so that the feet do not slide. */
  parameters(intent: Intent): Record<string, number> {
    const own = this.velocity.clone().applyAxisAngle(UP, -this.yaw);
    return {
      side: own.x,
      forward: own.z,
      yaw: MathUtils.radToDeg(turnBetween(this.yaw, intent.yaw)),
      pitch: MathUtils.radToDeg(intent.pitch),
      airborne: Number(this.isAirborne),
    };
  }

  #turn({ yaw, stick }: Intent, dt: number): void {
    const twist = turnBetween(this.yaw, yaw);
    const slack = stick.length() + this.velocity.length() > 0 ? 0 : MOST_TWIST;
    const excess = twist - MathUtils.clamp(twist, -slack, slack);
    this.yaw += MathUtils.damp(0, excess, TURN_RATE, dt);
  }

  #accelerate({ stick, guards }: Intent, dt: number): void {
    const speed = guards ? WALK_SPEED : runSpeed(yawOf(stick) - this.yaw);
    const change = stick.clone().multiplyScalar(speed).sub(this.velocity).setY(0);
    const most = (this.isAirborne ? AIR_ACCELERATION : ACCELERATION) * dt;
    this.velocity.add(change.clampLength(0, most));
  }

  #avoid(other: Vector3, dt: number): void {
    const isLevel = Math.abs(other.y - this.position.y) < 1;
    if (isLevel) this.#keepFrom(other.x, other.z, 2.25 * RADIUS, dt);
  }

  #avoidLevel(dt: number): void {
    const { position } = this;
    for (const piece of LEVEL) {
      const x = MathUtils.clamp(position.x, ...piece.x);
      const z = MathUtils.clamp(position.z, ...piece.z);
      if (heightOf(piece, x, z) > position.y + STEP_HEIGHT) this.#keepFrom(x, z, RADIUS, dt);
    }
    const limit = HALF_WIDTH - RADIUS;
    position.x = MathUtils.clamp(position.x, -limit, limit);
    position.z = MathUtils.clamp(position.z, -limit, limit);
  }

  /** Slides round an upright cylinder. */
  #keepFrom(x: number, z: number, distance: number, dt: number): void {
    const away = new Vector3(this.position.x - x, 0, this.position.z - z);
    const depth = distance - away.length();
    if (depth <= 0) return;
    away.normalize();
    this.position.addScaledVector(away, Math.min(depth, EJECT_SPEED * dt));
    this.velocity.addScaledVector(away, Math.max(0, -this.velocity.dot(away)));
  }

  #fall(dt: number): void {
    const { position, velocity } = this;
    const ground = groundAt(position.x, position.z);
    // On the way down a slope it keeps to the ground, where it would otherwise skip.
    this.isAirborne = position.y > ground + (this.isAirborne ? 0 : STEP_HEIGHT);
    if (this.isAirborne) {
      velocity.y -= GRAVITY * dt;
    } else {
      position.y = ground;
      velocity.y = 0;
    }
  }
}
