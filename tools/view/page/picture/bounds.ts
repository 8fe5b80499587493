import { Box3, Matrix4, type Quaternion, Vector3 } from 'three';

/** A slab is at most this thick, for its width. */
const THINNEST = 0.15;
/** One that is so many times as long as all the rest is a floor or a wall. */
const WIDEST = 1.5;

export function longestSide(box: Box3): number {
  return Math.max(...box.getSize(new Vector3()));
}

function isSlab(box: Box3): boolean {
  const [thickness, width] = [...box.getSize(new Vector3())].sort((a, b) => a - b);
  return thickness < THINNEST * width;
}

/** Around a scene's pieces, but not the floor that it may have brought along. */
export function boundsOfSubject(pieces: readonly Box3[]): Box3 {
  const sound = pieces.filter((piece) => Number.isFinite(piece.min.distanceTo(piece.max)));
  const bounds = new Box3();
  for (const piece of sound) if (!isSlab(piece)) bounds.union(piece);
  const limit = WIDEST * longestSide(bounds) || Infinity;
  for (const piece of sound) if (longestSide(piece) <= limit) bounds.union(piece);
  return bounds;
}

const UNIT = new Box3(new Vector3().setScalar(-0.5), new Vector3().setScalar(0.5));

export function boundsOfBlock(centre: Vector3, rotation: Quaternion, size: Vector3): Box3 {
  return UNIT.clone().applyMatrix4(new Matrix4().compose(centre, rotation, size));
}
