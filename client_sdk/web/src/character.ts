import * as abi from './abi.js';
import type { Priority } from './commands.js';
import { encodeText } from './encode.js';
import {
  JOINT_STRIDE,
  type Quat,
  type Transform,
  type Vec3,
  type WorldTransform,
} from './geometry.js';
import { FLOAT, type Struct } from './module.js';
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

export interface Attachment {
  parent: string;
  /** Of the parent's, or -1 for its root. */
  joint: number;
  /** What a `move` sets meanwhile. */
  offset: WorldTransform;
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
type Getter = (client: number, character: number, ...rest: [number, number, number]) => number;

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
    const { c } = session.module;
    ({ name: this.name, rig: this.rig } = this.#info());
    this.joints = this.#list(abi.pw_joint, c.pw_character_get_joints).map(toJoint);
    const properties = this.#list(abi.pw_property, c.pw_character_get_properties);
    this.properties = properties.map(({ target, name }) => ({ target, name }));
  }

  /** Where it is in the world. */
  get root(): WorldTransform {
    const { c, memory } = this.#session.module;
    const { size, at } = abi.pw_character_info;
    return abi.pw_world_transform.read(memory, this.#get(c.pw_character_get_info, size) + at.root);
  }

  /** The room time that it shows: the client's, or earlier if it is sent less often. */
  get time(): number {
    return this.#info().time;
  }

  /** How far root-motion tracks went in the last update, in its own space. */
  get rootMotion(): Vec3 {
    return this.#info().rootMotion;
  }

  /** How tracks with `rootTurn` turned it in the last update. */
  get rootTurn(): Quat {
    const { c, memory } = this.#session.module;
    return abi.pw_quat.read(memory, this.#get(c.pw_character_get_root_turn));
  }

  /** What it is attached to, if anything. `root` is in the world all the same. */
  get attachment(): Attachment | undefined {
    const { c, memory } = this.#session.module;
    const at = this.#get(c.pw_character_get_attachment, abi.pw_attachment.size);
    const attachment = abi.pw_attachment.read(memory, at);
    return attachment.parent ? attachment : undefined;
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
    const { c, memory } = this.#session.module;
    return memory.float(this.#get(c.pw_character_get_time_scale));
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
    const { c, memory } = this.#session.module;
    const pose = (this.#local ??= new Float32Array(JOINT_STRIDE * this.joints.length));
    const first = this.#get(c.pw_character_get_local_pose, this.joints.length) / 4;
    pose.set(memory.floats.subarray(first, first + pose.length));
    return pose;
  }

  /** Each joint in the world, likewise. */
  worldPose(): Float64Array {
    const { c, memory } = this.#session.module;
    const { size, at } = abi.pw_world_transform;
    const pose = (this.#world ??= new Float64Array(JOINT_STRIDE * this.joints.length));
    let joint = this.#get(c.pw_character_get_world_pose, this.joints.length);
    for (let out = 0; out < pose.length; joint += size) {
      for (let axis = 0; axis < 3; ++axis) pose[out++] = memory.double(joint + 8 * axis);
      // The scale follows the rotation.
      for (let part = 0; part < 7; ++part)
        pose[out++] = memory.float(joint + at.rotation + 4 * part);
    }
    return pose;
  }

  /** One for each of `properties`. The next call reuses the array. */
  propertyValues(): Float32Array {
    const { c, memory } = this.#session.module;
    const { size, at } = abi.pw_property;
    const values = (this.#values ??= new Float32Array(this.properties.length));
    const first = this.#get(c.pw_character_get_properties, values.length) + at.value;
    for (let index = 0; index < values.length; ++index)
      values[index] = memory.float(first + size * index);
    return values;
  }

  /** In play order. */
  tracks(): Track[] {
    return this.#list(abi.pw_track, this.#session.module.c.pw_character_get_tracks);
  }

  /** 0 until it is set. In `joints` mode the server sends only those of the viewer's own. */
  parameter(name: string): number {
    const { module, client } = this.#session;
    const { c, memory } = module;
    return module.struct(FLOAT, (out) =>
      c.pw_character_get_parameter(client, this.#pass(), encodeText(memory, name, 'name'), out),
    );
  }

  /** The state that the machine on a track is in, if a machine has that track. */
  state(track: string): string | undefined {
    const { module, client } = this.#session;
    const { c, memory } = module;
    return memory.scoped(() => {
      const name = encodeText(memory, track, 'track');
      const status = c.pw_character_get_state(client, this.#pass(), name, module.result);
      return module.found(status) ? memory.text(module.result) : undefined;
    });
  }

  #info() {
    const { c, memory } = this.#session.module;
    const { size, read } = abi.pw_character_info;
    return read(memory, this.#get(c.pw_character_get_info, size));
  }

  #list<T>(struct: Struct<T>, get: Getter): T[] {
    const { module, client } = this.#session;
    return module.list(struct, (out, most, count) => get(client, this.#pass(), out, most, count));
  }

  /** Gives the address of what `get` wrote. `extent` is a struct's size, or an array's length. */
  #get(get: Getter, extent = 0): number {
    const { module, client } = this.#session;
    module.check(get(client, this.#pass(), module.result, extent, module.count));
    return module.result;
  }

  /** The handle as an argument, which in WebAssembly is its address. */
  #pass(): number {
    const { memory, handle } = this.#session.module;
    memory.setUint32(handle + abi.pw_character.at.slot, this.#handle.slot);
    memory.setUint32(handle + abi.pw_character.at.generation, this.#handle.generation);
    return handle;
  }
}
