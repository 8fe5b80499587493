// Writes JavaScript values into C structs. It checks only their types, which C cannot see; their
// ranges and meaning are the SDK's to check. A `place` names a value in an error.
import { pw_named_number, pw_names } from './abi.js';
import { commands } from './command_layouts.js';
import type { Field, Layout } from './layout.js';
import type { Memory } from './memory.js';
import type { Module } from './module.js';

const POINTER_BYTES = 4;
const AXES = ['x', 'y', 'z', 'w'];

function fail(place: string, wanted: string): never {
  throw new TypeError(`${place} must be ${wanted}`);
}

export function objectOf(value: unknown, place: string): Record<string, unknown> {
  const isObject = typeof value === 'object' && value !== null && !Array.isArray(value);
  return isObject ? (value as Record<string, unknown>) : fail(place, 'an object');
}

export function arrayOf(value: unknown, place: string): readonly unknown[] {
  return Array.isArray(value) ? value : fail(place, 'an array');
}

export function numberOf(value: unknown, place: string): number {
  return typeof value === 'number' ? value : fail(place, 'a number');
}

export function wholeOf(value: unknown, place: string, most = 2 ** 32 - 1): number {
  const number = numberOf(value, place);
  const fits = Number.isInteger(number) && number >= 0 && number <= most;
  return fits ? number : fail(place, `a whole number from 0 to ${most}`);
}

export function flagOf(value: unknown, place: string): number {
  return typeof value === 'boolean' ? Number(value) : fail(place, 'true or false');
}

export function choiceOf(value: unknown, names: readonly string[], place: string): number {
  const index = names.indexOf(value as string);
  return index >= 0 ? index : fail(place, `one of ${names.join(', ')}`);
}

export function encodeText(memory: Memory, value: unknown, place: string): number {
  if (typeof value !== 'string') fail(place, 'a string');
  // C would stop at it, and so act on another name.
  if (value.includes('\0')) fail(place, 'free of zero characters');
  return memory.copyText(value);
}

export function writeVector(
  memory: Memory,
  at: number,
  kind: 'position' | 'vec3' | 'quat',
  value: unknown,
  place: string,
): void {
  const length = kind === 'quat' ? 4 : 3;
  const isArray = Array.isArray(value);
  if (typeof value !== 'object' || value === null || (isArray && value.length !== length)) {
    fail(place, `${length} numbers, in an array or as ${AXES.slice(0, length).join(', ')}`);
  }
  for (let axis = 0; axis < length; ++axis) {
    const part = (value as Record<string, unknown>)[isArray ? axis : AXES[axis]];
    if (typeof part !== 'number') fail(`${place}.${AXES[axis]}`, 'a number');
    if (kind === 'position') memory.view.setFloat64(at + 8 * axis, part, true);
    else memory.view.setFloat32(at + 4 * axis, part, true);
  }
}

/** An array of pointers, to what `encode` makes of each item. */
export function encodePointers(
  memory: Memory,
  items: readonly unknown[],
  encode: (item: unknown, index: number) => number,
): number {
  const array = memory.reserve(POINTER_BYTES * items.length);
  for (let index = 0; index < items.length; ++index) {
    memory.setUint32(array + POINTER_BYTES * index, encode(items[index], index));
  }
  return array;
}

export function encodeRecords(
  memory: Memory,
  layout: Layout,
  items: readonly unknown[],
  place: string,
): number {
  const array = memory.zeroed(layout.size * items.length);
  const rotations = Object.values(layout.fields).filter(({ kind }) => kind === 'quat');
  for (let index = 0; index < items.length; ++index) {
    const record = array + layout.size * index;
    for (const { at } of rotations) writeVector(memory, record + at, 'quat', [0, 0, 0, 1], place);
    writeFields(memory, record, layout, items[index], `${place}[${index}]`);
  }
  return array;
}

function encodeMap(memory: Memory, entries: [string, unknown][], place: string): number {
  const { size, at } = pw_named_number;
  const array = memory.reserve(size * entries.length);
  entries.forEach(([name, value], index) => {
    const entry = array + size * index;
    memory.setUint32(entry + at.name, encodeText(memory, name, `a name in ${place}`));
    memory.view.setFloat64(entry + at.value, numberOf(value, `${place}.${name}`), true);
  });
  return array;
}

function writeField(memory: Memory, base: number, field: Field, value: unknown, place: string) {
  const at = base + field.at;
  switch (field.kind) {
    case 'text':
      memory.setUint32(at, encodeText(memory, value, place));
      break;
    case 'flag':
      memory.view.setUint8(at, flagOf(value, place));
      break;
    case 'float':
      memory.view.setFloat32(at, numberOf(value, place), true);
      break;
    case 'double':
      memory.view.setFloat64(at, numberOf(value, place), true);
      break;
    case 'uint32':
      memory.setUint32(at, wholeOf(value, place));
      break;
    case 'choice':
      memory.setUint32(at, choiceOf(value, field.of, place));
      break;
    case 'position':
    case 'vec3':
    case 'quat':
      writeVector(memory, at, field.kind, value, place);
      break;
    case 'bytes':
      if (!(value instanceof Uint8Array)) fail(place, 'a Uint8Array');
      memory.setUint32(base + field.countAt, value.length);
      memory.setUint32(at, memory.copyBytes(value));
      break;
    case 'names': {
      const names = arrayOf(value, place);
      const encode = (name: unknown, index: number) =>
        encodeText(memory, name, `${place}[${index}]`);
      memory.setUint32(at + pw_names.at.count, names.length);
      memory.setUint32(at + pw_names.at.names, encodePointers(memory, names, encode));
      break;
    }
    case 'records': {
      const items = arrayOf(value, place);
      memory.setUint32(base + field.countAt, items.length);
      memory.setUint32(at, encodeRecords(memory, field.of, items, place));
      break;
    }
    case 'map': {
      if (value instanceof Map) fail(place, 'a plain object, and not a Map');
      const entries = Object.entries(objectOf(value, place));
      memory.setUint32(base + field.countAt, entries.length);
      memory.setUint32(at, encodeMap(memory, entries, place));
      break;
    }
  }
}

function lookUp<T>(known: Record<string, T>, key: string, noun: string, place: string): T {
  if (Object.hasOwn(known, key)) return known[key];
  const names = Object.keys(known).join(', ');
  throw new TypeError(`${place}: there is no ${noun} ${JSON.stringify(key)}; there are ${names}`);
}

function writeFields(memory: Memory, base: number, layout: Layout, value: unknown, place: string) {
  for (const [key, given] of Object.entries(objectOf(value, place))) {
    const field = lookUp(layout.fields, key, 'field', place);
    if (given === undefined) continue;
    writeField(memory, base, field, given, `${place}.${key}`);
    if (field.presentAt !== undefined) memory.bytes[base + field.presentAt] = 1;
  }
}

export function encodeStruct(
  module: Module,
  layout: Layout,
  value: unknown,
  place: string,
): number {
  const struct = module.memory.zeroed(layout.size);
  if (layout.init) module.check(module.c[layout.init](struct, layout.size));
  writeFields(module.memory, struct, layout, value, place);
  return struct;
}

/** `place` is empty for a command that is not in a batch. */
export function encodeCommand(module: Module, command: unknown, place = ''): number {
  const whole = place || 'a command';
  const entries = Object.entries(objectOf(command, whole));
  if (entries.length !== 1) fail(whole, 'an object with one key, as in { play: { ... } }');
  const [[key, fields]] = entries;
  const layout = lookUp(commands, key, 'command', whole);
  return encodeStruct(module, layout, fields, place ? `${place}.${key}` : key);
}
