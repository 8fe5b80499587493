// A clip is a pose for each moment. Most are given as a few keys, with curves between them.
import { type Pose, READY } from './pose.js';
import type { Triple } from './skeleton.js';

export interface Clip {
  name: string;
  seconds: number;
  poseAt: (time: number) => Pose;
  /** The joints that it keys; all of them by default. */
  joints?: readonly string[];
  /** 30 by default. */
  framesPerSecond?: number;
  markers?: { name: string; time: number }[];
}

export type Key = readonly [time: number, changes: Partial<Pose>];

/** A cubic from `from` to `to`, with the given slopes at its ends, as `t` goes from 0 to 1. */
export function hermite(from: number, out: number, to: number, into: number, t: number): number {
  const rest = 1 - t;
  return rest * rest * (from * (1 + 2 * t) + out * t) + t * t * (to * (3 - 2 * t) - into * rest);
}

/** It never overshoots a key, so a foot that two keys leave in one place stays there. */
function curve(times: number[], values: number[], time: number): number {
  const slopeAfter = (key: number) =>
    (values[key + 1] - values[key]) / (times[key + 1] - times[key]);
  const slopeAt = (key: number) => {
    if (key === 0 || key === times.length - 1) return 0;
    const [before, after] = [slopeAfter(key - 1), slopeAfter(key)];
    return before * after > 0 ? (2 * before * after) / (before + after) : 0;
  };
  const next = times.findIndex((each) => each > time);
  if (next < 0) return values[values.length - 1];
  const [key, span] = [next - 1, times[next] - times[next - 1]];
  const t = (time - times[key]) / span;
  return hermite(values[key], slopeAt(key) * span, values[next], slopeAt(next) * span, t);
}

/** Each key keeps what it does not change from the one before. The first changes `READY`. */
export function keyed(name: string, keys: readonly Key[]): Clip {
  const times = keys.map(([time]) => time);
  let last = READY;
  const poses = keys.map(([, changes]) => (last = { ...last, ...changes }));
  const poseAt = (time: number) => {
    const pose = { ...READY };
    for (const control of Object.keys(pose) as (keyof Pose)[]) {
      const along = (axis: number) => poses.map((each) => each[control][axis]);
      const [x, y, z] = [0, 1, 2].map((axis) => curve(times, along(axis), time));
      pose[control] = [x, y, z] satisfies Triple;
    }
    return pose;
  };
  return { name, seconds: times[times.length - 1], poseAt };
}
