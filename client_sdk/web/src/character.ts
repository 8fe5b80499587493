import * as abi from './abi.js';
import type { Priority } from './commands.js';
import { encodeText } from './encode.js';
import { JOINT_STRIDE, type Transform, type Vec3, type WorldTransform } from './geometry.js';
import { type Fill, FLOAT } from './module.js';
import type { Session } from './session.js';

/** Relative to its parent, a joint is at `c0 * T * inverse(c1)`, where T is what clips animate. */
export interface Joint {
  name: string;
  /** The index of an earlier joint, or -1. */
  parent: number;
  rest: Transform;
  c0: Transform;
  c1: Transform;
  /** The solid that the rig's file gives it, if any. `offset` is of its centre. */
  box?: { size: Vec3; offset: Transform; color: [r: number, g: number, b: number, a: number] };
}

/** An animated number that is not part of a transform. */
export interface Property {
  /** A joint, or a glTF material. */
  target: string;
  /** Such as `visible`, `weights.Smile` or `material.roughness`. */
  name: string;
}

export interface Track {
  track: string;
  clip: string;
  time: number;
  duration: number;
  speed: number;
  weight: number;
  priority: Priority;
  looped: boolean;
  additive: boolean;
  /** False while it fades out. */
  playing: boolean;
}

type Handle = ReturnType<typeof abi.pw_character.read>;
type Call<Rest extends unknown[]> = (client: number, character: number, ...rest: Rest) => number;

function toJoint(joint: ReturnType<typeof abi.pw_joint.read>): Joint {
  const { name, parent, rest, c0, c1, boxSize: size, boxOffset: offset } = joint;
  if (!joint.hasBox) return { name, parent, rest, c0, c1 };
  const { boxRed, boxGreen, boxBlue, boxAlpha } = joint;
  const box: Joint['box'] = { size, offset, color: [boxRed, boxGreen, boxBlue, boxAlpha] };
  return { name, parent, rest, c0, c1, box };
}

/**
 * One stay of a character in a client's sight. It may be kept from frame to frame, and always
 * gives the present frame. Once it has left, what can change throws with the code `stale_handle`.
 */
export class Character {
  readonly name: string;
  readonly rig: string;
  /** Parents come before their children. */
  readonly joints: readonly Joint[];
  readonly properties: readonly Property[];

  readonly #session: Session;
  readonly #handle: Handle;
  #local: Float32Array | undefined;
  #world: Float64Array | undefined;
  #values: Float32Array | undefined;

  /** @internal */
  constructor(session: Session, handle: Handle) {
    this.#session = session;
    this.#handle = handle;
    const { module } = session;
    ({ name: this.name, rig: this.rig } = this.#info());
    this.joints = module
      .list(abi.pw_joint, this.#bind(module.c.pw_character_get_joints))
      .map(toJoint);
    this.properties = module
      .list(abi.pw_property, this.#bind(module.c.pw_character_get_properties))
      .map(({ target, name }) => ({ target, name }));
  }

  /** Where it is in the world. */
  get root(): WorldTransform {
    const { module } = this.#session;
    const { size, at } = abi.pw_character_info;
    return module.struct(
      { size, read: (memory, info) => abi.pw_world_transform.read(memory, info + at.root) },
      this.#bind(module.c.pw_character_get_info),
    );
  }

  /** The room time that it shows: the client's, or earlier if it is sent less often. */
  get time(): number {
    return this.#info().time;
  }

  /** How far root-motion tracks went in the last update, in its own space. */
  get rootMotion(): Vec3 {
    return this.#info().rootMotion;
  }

  /** Whether it is this viewer's to animate. */
  get owned(): boolean {
    return this.#info().owned;
  }

  /** Whether what it shows is stale, for want of timely frames or news of its tracks. */
  get starved(): boolean {
    return this.#info().starved;
  }

  /** Its own times the room's. */
  get timeScale(): number {
    const { module } = this.#session;
    return module.struct(FLOAT, this.#bind(module.c.pw_character_get_time_scale));
  }

  /** The joint's index, or -1. */
  findJoint(name: string): number {
    return this.joints.findIndex((joint) => joint.name === name);
  }

  /**
   * Each joint relative to its parent, and a top joint to the root, as `JOINT_STRIDE` numbers. The
   * next call reuses the array.
   */
  localPose(): Float32Array {
    const { module } = this.#session;
    const pose = (this.#local ??= new Float32Array(JOINT_STRIDE * this.joints.length));
    const copy = (at: number) =>
      pose.set(module.memory.floats.subarray(at / 4, at / 4 + pose.length));
    const fill = this.#bind(module.c.pw_character_get_local_pose);
    module.array(abi.pw_transform.size, fill, copy, this.joints.length);
    return pose;
  }

  /** Each joint in the world, likewise. */
  worldPose(): Float64Array {
    const { module } = this.#session;
    const { memory } = module;
    const { size, at } = abi.pw_world_transform;
    const pose = (this.#world ??= new Float64Array(JOINT_STRIDE * this.joints.length));
    const copy = (joint: number) => {
      for (let out = 0; out < pose.length; joint += size) {
        for (let axis = 0; axis < 3; ++axis) pose[out++] = memory.double(joint + 8 * axis);
        // The scale follows the rotation.
        for (let part = 0; part < 7; ++part)
          pose[out++] = memory.float(joint + at.rotation + 4 * part);
      }
    };
    module.array(size, this.#bind(module.c.pw_character_get_world_pose), copy, this.joints.length);
    return pose;
  }

  /** One for each of `properties`. The next call reuses the array. */
  propertyValues(): Float32Array {
    const { module } = this.#session;
    const { size, at } = abi.pw_property;
    const values = (this.#values ??= new Float32Array(this.properties.length));
    const copy = (first: number) => {
      for (let index = 0; index < values.length; ++index) {
        values[index] = module.memory.float(first + size * index + at.value);
      }
    };
    module.array(size, this.#bind(module.c.pw_character_get_properties), copy, values.length);
    return values;
  }

  /** In play order. */
  tracks(): Track[] {
    const { module } = this.#session;
    return module.list(abi.pw_track, this.#bind(module.c.pw_character_get_tracks));
  }

  /** 0 until it is set. In `joints` mode the server sends only those of the viewer's own. */
  parameter(name: string): number {
    const { module } = this.#session;
    const get = this.#bind(module.c.pw_character_get_parameter);
    return module.struct(FLOAT, (out) => get(encodeText(module.memory, name, 'name'), out));
  }

  /** The state that the machine on a track is in, if a machine has that track. */
  state(track: string): string | undefined {
    const { module } = this.#session;
    const { memory } = module;
    const get = this.#bind(module.c.pw_character_get_state);
    return memory.scoped(() => {
      const out = memory.reserve(4);
      return module.found(get(encodeText(memory, track, 'track'), out))
        ? memory.text(out)
        : undefined;
    });
  }

  #info() {
    const { module } = this.#session;
    return module.struct(abi.pw_character_info, this.#bind(module.c.pw_character_get_info));
  }

  /** Gives a C function its client and its character. Call the result within a scope. */
  #bind(call: Call<[number, number, number]>): (...rest: Partial<Parameters<Fill>>) => number {
    return (first = 0, second = 0, third = 0) => {
      const { client, module } = this.#session;
      const { size, at } = abi.pw_character;
      const handle = module.memory.reserve(size);
      module.memory.setUint32(handle + at.slot, this.#handle.slot);
      module.memory.setUint32(handle + at.generation, this.#handle.generation);
      return call(client, handle, first, second, third);
    };
  }
}
