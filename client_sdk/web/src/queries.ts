// What a room says when it is asked.
import * as abi from './abi.js';
import type { Property, Track } from './character.js';
import type { PosewireError } from './errors.js';
import type { Transform, WorldTransform } from './geometry.js';
import type { Memory } from './memory.js';
import { type Struct, TEXT } from './module.js';
import { errorOf } from './news.js';
import type { Session } from './session.js';

/** A clip, a blend or a machine. */
export interface ClipListing {
  name: string;
  duration: number;
  looped: boolean;
}

/** A moment in the room's history, and whose version of it. */
export interface Rewind {
  /** Clamped to the history; the last tick by default. */
  time?: number;
  /** As this viewer drew it; the truth by default. */
  viewer?: string;
  /** In place of `time`: what that viewer's clock read. */
  drawnAt?: number;
  /** Without constraints, poses or physics. */
  clipsOnly?: boolean;
}

/** One character at one moment. */
export interface Snapshot {
  /** After clamping. */
  time: number;
  root: WorldTransform;
  joints: { name: string; parent: number; local: Transform; world: WorldTransform }[];
  properties: (Property & { value: number })[];
  /** In play order. `state` is empty except for a machine. */
  tracks: (Track & { state: string })[];
}

/** @internal */
export interface Answer {
  id: number;
  refusal: PosewireError | undefined;
  value: ClipListing[] | Snapshot;
}

function readSnapshot(memory: Memory, at: number): Snapshot {
  const { time, root, ...lists } = abi.pw_snapshot.read(memory, at);
  const list = <T>({ size, read }: Struct<T>, first: number, length: number) =>
    Array.from({ length }, (_, index) => read(memory, first + size * index));
  const states = list(TEXT, lists.trackStates, lists.trackCount);
  const tracks = list(abi.pw_track, lists.tracks, lists.trackCount);
  return {
    time,
    root,
    joints: list(abi.pw_snapshot_joint, lists.joints, lists.jointCount),
    properties: list(abi.pw_property, lists.properties, lists.propertyCount),
    tracks: tracks.map((track, index) => ({ ...track, state: states[index] })),
  };
}

/** @internal */
export function readAnswers({ module, client }: Session): Answer[] {
  const { c } = module;
  const snapshot = (index: number) =>
    module.struct({ size: abi.pw_snapshot.size, read: readSnapshot }, (out, size) =>
      c.pw_client_get_answer_snapshot(client, index, out, size),
    );
  const clips = (index: number) =>
    module.list(abi.pw_clip_listing, (out, most, count) =>
      c.pw_client_get_answer_clips(client, index, out, most, count),
    );
  return module
    .list(abi.pw_answer, (out, most, count) => c.pw_client_get_answers(client, out, most, count))
    .map(({ query, status, reason, hasSnapshot }, index) => ({
      id: query,
      refusal: errorOf(status, reason),
      value: status !== 'ok' ? [] : hasSnapshot ? snapshot(index) : clips(index),
    }));
}
