import * as abi from './abi.js';
import type { Priority } from './commands.js';
import { choiceOf, encodeText, flagOf, numberOf, writeVector } from './encode.js';
import type { QuatLike, Vec3Like } from './geometry.js';
import { Module } from './module.js';

/** Keys may come in any order, and two at one time make a jump. */
export interface Key<Value> {
  time: number;
  value: Value;
  /** Whether it holds its value until the next key, and does not move toward it. */
  step?: boolean;
}

/** A key sets the joint's animated transform itself, not an offset from its rest pose. */
export interface JointKeys {
  translation?: readonly Key<Vec3Like>[];
  rotation?: readonly Key<QuatLike>[];
  scale?: readonly Key<Vec3Like>[];
}

export interface ClipDescription {
  joints?: Readonly<Record<string, JointKeys>>;
  properties?: readonly { target: string; name: string; keys: readonly Key<number>[] }[];
  markers?: readonly { name: string; time: number; value?: string }[];
  /** To its last key or marker by default. */
  duration?: number;
  looped?: boolean;
  /** `action` by default. */
  priority?: Priority;
}

const CHANNELS = ['translation', 'rotation', 'scale'] as const;

function interpolationOf({ step }: Key<unknown>): number {
  return step ? abi.pw_interpolation.step : abi.pw_interpolation.linear;
}

function addJoint(module: Module, clip: number, joint: string, channels: JointKeys): void {
  const { c, memory } = module;
  const name = encodeText(memory, joint, 'a joint');
  const value = memory.reserve(abi.pw_quat.size);
  const add = {
    translation: c.pw_clip_add_translation,
    rotation: c.pw_clip_add_rotation,
    scale: c.pw_clip_add_scale,
  };
  for (const channel of CHANNELS) {
    channels[channel]?.forEach((key: Key<unknown>, index) => {
      const place = `joints.${joint}.${channel}[${index}]`;
      const time = numberOf(key.time, `${place}.time`);
      writeVector(
        memory,
        value,
        channel === 'rotation' ? 'quat' : 'vec3',
        key.value,
        `${place}.value`,
      );
      module.check(add[channel](clip, name, time, value, interpolationOf(key)));
    });
  }
}

function describe(module: Module, clip: number, description: ClipDescription): void {
  const { c, memory } = module;
  const { joints = {}, properties = [], markers = [], duration, looped, priority } = description;
  for (const [joint, channels] of Object.entries(joints)) addJoint(module, clip, joint, channels);
  properties.forEach((property, index) => {
    const place = `properties[${index}]`;
    const target = encodeText(memory, property.target, `${place}.target`);
    const name = encodeText(memory, property.name, `${place}.name`);
    for (const key of property.keys) {
      const time = numberOf(key.time, `a time in ${place}`);
      const value = numberOf(key.value, `a value in ${place}`);
      module.check(c.pw_clip_add_property(clip, target, name, time, value, interpolationOf(key)));
    }
  });
  markers.forEach((marker, index) => {
    const name = encodeText(memory, marker.name, `markers[${index}].name`);
    const value = encodeText(memory, marker.value ?? '', `markers[${index}].value`);
    module.check(
      c.pw_clip_add_marker(clip, name, numberOf(marker.time, `markers[${index}].time`), value),
    );
  });
  if (duration !== undefined)
    module.check(c.pw_clip_set_duration(clip, numberOf(duration, 'duration')));
  if (looped !== undefined) module.check(c.pw_clip_set_looped(clip, flagOf(looped, 'looped')));
  if (priority !== undefined) {
    module.check(
      c.pw_clip_set_priority(clip, choiceOf(priority, Object.keys(abi.pw_priority), 'priority')),
    );
  }
}

/** Turns keys into the `data` of a `load` command. */
export async function buildClip(description: ClipDescription): Promise<Uint8Array> {
  const module = await Module.create(); // Everything made here goes with it.
  const { c, memory } = module;
  const out = memory.reserve(4);
  module.check(c.pw_clip_create(abi.pw_axes.gltf, out));
  const clip = memory.uint32(out);
  describe(module, clip, description);
  return module.bytes((bytes, most, count) => c.pw_clip_build(clip, bytes, most, count));
}
