// Reads a frame, as tools/view/frame.h describes it. Poses are views of its bytes, not copies.
import { Vector3 } from 'three';
import type { State } from './protocol';
import type { Shape } from './shape';

const GHOST = 1;
const SCALED = 2;
const HEAD_BYTES = 32;

/** Where each value is in one look. */
export const Look = { joint: 0, visible: 1, deform: 2, color: 5, emissive: 9, size: 12 } as const;

export interface Character {
  name: string;
  shape: Shape;
}

export interface Pose {
  character: Character;
  root: Vector3;
  /** From the root, along the world's axes. */
  positions: Float32Array;
  rotations: Int16Array;
  scales?: Float32Array;
  looks: Float32Array;
  /** The server's pose of the same moment. */
  ghost?: Pose;
}

export class Frame {
  readonly state: State;
  private readonly words: Int32Array;

  constructor(private readonly bytes: ArrayBuffer) {
    const length = new DataView(bytes).getUint32(0, true);
    this.state = JSON.parse(new TextDecoder().decode(new Uint8Array(bytes, 4, length))) as State;
    this.words = new Int32Array(bytes, 4 + length);
  }

  looksLike(other: Frame): boolean {
    if (this.state.version !== other.state.version) return false;
    const [mine, theirs] = [this.words, other.words];
    return mine.length === theirs.length && mine.every((word, index) => word === theirs[index]);
  }

  poses(cast: readonly Character[]): Pose[] {
    const view = new DataView(this.bytes);
    const poses: Pose[] = [];
    let place = this.words.byteOffset;
    const take = (size: number) => (place += size) - size;
    const floats = (count: number) => new Float32Array(this.bytes, take(4 * count), count);
    while (place < this.bytes.byteLength) {
      const head = take(HEAD_BYTES);
      const coordinate = (axis: number) => view.getFloat64(head + 8 + 8 * axis, true);
      const character = cast[view.getUint32(head, true)];
      const flags = view.getUint16(head + 4, true);
      const joints = character.shape.rig.joints.length;
      const pose: Pose = {
        character,
        root: new Vector3(coordinate(0), coordinate(1), coordinate(2)),
        positions: floats(3 * joints),
        rotations: new Int16Array(this.bytes, take(8 * joints), 4 * joints),
        scales: flags & SCALED ? floats(3 * joints) : undefined,
        looks: floats(Look.size * view.getUint16(head + 6, true)),
      };
      if (flags & GHOST) poses[poses.length - 1].ghost = pose;
      else poses.push(pose);
    }
    return poses;
  }
}

export function jointPosition(pose: Pose, joint: number, out: Vector3): Vector3 {
  return out.fromArray(pose.positions, 3 * joint).add(pose.root);
}
