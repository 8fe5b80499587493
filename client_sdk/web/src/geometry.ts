// Space is glTF's, and so three.js's: right-handed, Y up, metres.

export interface Vec3 {
  x: number;
  y: number;
  z: number;
}

export interface Quat extends Vec3 {
  w: number;
}

/** An array, or an object such as three.js's `Vector3`. */
export type Vec3Like = Readonly<Vec3> | readonly [x: number, y: number, z: number];

/** An array, or an object such as three.js's `Quaternion`. */
export type QuatLike = Readonly<Quat> | readonly [x: number, y: number, z: number, w: number];

/** Relative to a parent. Scale first, then rotate, then translate. */
export interface Transform {
  translation: Vec3;
  rotation: Quat;
  scale: Vec3;
}

export interface WorldTransform {
  position: Vec3;
  rotation: Quat;
  scale: Vec3;
}

/** How many numbers a joint has in a pose: 3 of position, 4 of rotation, and 3 of scale. */
export const JOINT_STRIDE = 10;
