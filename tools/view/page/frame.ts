// Reads a frame, as tools/view/frame.h describes it. Poses are views of its bytes, not copies.
import { Vector3 } from 'three';
import { Shape } from './picture/shape';
import type { Catalog, State } from './protocol';

const GHOST = 1;
const SCALED = 2;
const LOCAL = 4;
const HEAD_BYTES = 40;
const TRANSFORM_FLOATS = 10;

/** Where each value is in one look, hit shape or target. */
export const Look = { joint: 0, visible: 1, deform: 2, color: 5, emissive: 9, length: 12 } as const;
export const HitShape = { centre: 0, rotation: 3, size: 7, radius: 10, length: 11 } as const;
export const Target = { kind: 0, joint: 1, weight: 2, place: 3, length: 6 } as const;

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
  hitShapes: Float32Array;
  targets: Float32Array;
  /** For a mesh: the root's rotation, and the pose as the SDK gives it. */
  local?: { rotation: Float32Array; joints: Float32Array; properties: Float32Array };
  /** The server's pose of the same moment. */
  ghost?: Pose;
}

/** A catalog's characters. Those that have not changed stay the same objects, and so do shapes. */
export function recast(before: readonly Character[], { rigs, characters }: Catalog): Character[] {
  const known = new Map(before.map(({ shape }) => [shape.rig.id, shape]));
  const shapes = rigs.map((rig) => known.get(rig.id) ?? new Shape(rig));
  const byName = new Map(before.map((character) => [character.name, character]));
  return characters.map(({ name, rig }) => {
    const old = byName.get(name);
    return old?.shape === shapes[rig] ? old : { name, shape: shapes[rig] };
  });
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
      const coordinate = (axis: number) => view.getFloat64(head + 16 + 8 * axis, true);
      const character = cast[view.getUint32(head, true)];
      const flags = view.getUint16(head + 4, true);
      const { rig } = character.shape;
      const joints = rig.joints.length;
      const pose: Pose = {
        character,
        root: new Vector3(coordinate(0), coordinate(1), coordinate(2)),
        positions: floats(3 * joints),
        rotations: new Int16Array(this.bytes, take(8 * joints), 4 * joints),
        scales: flags & SCALED ? floats(3 * joints) : undefined,
        looks: floats(Look.length * view.getUint16(head + 6, true)),
        hitShapes: floats(HitShape.length * view.getUint32(head + 8, true)),
        targets: floats(Target.length * view.getUint32(head + 12, true)),
      };
      if (flags & LOCAL) {
        pose.local = {
          rotation: floats(4),
          joints: floats(TRANSFORM_FLOATS * joints),
          properties: floats(rig.mesh?.properties.length ?? 0),
        };
      }
      if (flags & GHOST) poses[poses.length - 1].ghost = pose;
      else poses.push(pose);
    }
    return poses;
  }
}

export function jointPosition(pose: Pose, joint: number, out: Vector3): Vector3 {
  return out.fromArray(pose.positions, 3 * joint).add(pose.root);
}
