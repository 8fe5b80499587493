// Turns a pose into solids. Drawing, picking and framing all see the same ones.
import { Box3, Quaternion, Ray, Sphere, Vector3 } from 'three';
import { jointPosition, Look, type Pose } from '../frame';
import { type Kind, Solid } from './batch';
import { boundsOfBlock, boundsOfSubject } from './bounds';
import type { BallPart, BonePart, BoxPart } from './shape';

/** The solid is lent for the call only, and may be changed. */
export type Visit = (kind: Kind, solid: Solid, joint: number) => void;

const MOST_JOINTS = 1024;
const FIXED_ONE = 32767;
const NO_LOOK = -1;

// A crowd has tens of thousands of solids in every frame, so placing one allocates nothing.
const solid = new Solid();
const hidden = new Uint8Array(MOST_JOINTS);
const lookAt = new Int32Array(MOST_JOINTS);
const vector = new Vector3();
const turn = new Quaternion();

function readLooks({ looks, character }: Pose): void {
  const { joints } = character.shape.rig;
  hidden.fill(0, 0, joints.length);
  lookAt.fill(NO_LOOK, 0, joints.length);
  if (looks.length === 0) return;
  for (let at = 0; at < looks.length; at += Look.length) {
    lookAt[looks[at + Look.joint]] = at;
    hidden[looks[at + Look.joint]] = looks[at + Look.visible] < 0.5 ? 1 : 0;
  }
  joints.forEach(({ parent }, joint) => {
    if (parent >= 0) hidden[joint] |= hidden[parent];
  });
}

function placeAtJoint(pose: Pose, joint: number): void {
  const q = pose.rotations;
  const at = 4 * joint;
  jointPosition(pose, joint, solid.centre);
  solid.rotation.set(
    q[at] / FIXED_ONE,
    q[at + 1] / FIXED_ONE,
    q[at + 2] / FIXED_ONE,
    q[at + 3] / FIXED_ONE,
  );
  solid.glow.setScalar(0);
  solid.opacity = 1;
}

function placeBox(pose: Pose, box: BoxPart): void {
  placeAtJoint(pose, box.joint);
  solid.size.copy(box.size);
  solid.color.copy(box.color);
  solid.opacity = box.opacity;
  const { size } = solid;
  const look = box.radius > 0 ? NO_LOOK : lookAt[box.joint];
  if (look !== NO_LOOK) {
    size.multiply(vector.fromArray(pose.looks, look + Look.deform));
    solid.color.fromArray(pose.looks, look + Look.color);
    solid.opacity = pose.looks[look + Look.color + 3];
    solid.glow.fromArray(pose.looks, look + Look.emissive);
  }
  if (pose.scales) size.multiply(vector.fromArray(pose.scales, 3 * box.joint));
  else vector.setScalar(1);
  solid.centre.add(vector.multiply(box.position).applyQuaternion(solid.rotation));
  solid.rotation.multiply(box.rotation);
  // A mirrored box is the same box, and a flat one still needs sides to be lit.
  size.set(Math.abs(size.x), Math.abs(size.y), Math.abs(size.z));
  size.clampScalar(Math.max(size.x, size.y, size.z) / 1000, Infinity);
  const thinnest = Math.min(box.size.x, box.size.y, box.size.z);
  solid.radius = box.radius > 0 ? (box.radius / thinnest) * Math.min(size.x, size.y, size.z) : 0;
}

function placeBone(pose: Pose, bone: BonePart): void {
  placeAtJoint(pose, bone.joint);
  const length = jointPosition(pose, bone.child, vector).sub(solid.centre).length();
  // It rolls with its joint, and still reaches a child that a clip has moved.
  vector.divideScalar(length).applyQuaternion(turn.copy(solid.rotation).conjugate());
  solid.rotation.multiply(turn.setFromUnitVectors(bone.direction, vector)).multiply(bone.aim);
  solid.centre.add(vector.set(0, length / 2, 0).applyQuaternion(solid.rotation));
  const stretch = Math.max(length / bone.length, 1);
  const width = pose.character.shape.widthOf(Math.min(length, bone.length)) / stretch;
  solid.size.set(width, length, width);
  solid.color.copy(bone.color);
}

function placeBall(pose: Pose, ball: BallPart): void {
  placeAtJoint(pose, ball.joint);
  solid.centre.add(vector.copy(ball.position).applyQuaternion(solid.rotation));
  solid.size.copy(ball.size);
  solid.color.copy(ball.color);
}

export interface Style {
  /** Whether bones show through boxes and bodies. */
  skeleton?: boolean;
  /** Leaves out small parts and rounding, which are most of the triangles. */
  distant?: boolean;
}

/** Leaves out what is hidden. */
export function forEachSolid(pose: Pose, { skeleton, distant }: Style, visit: Visit): void {
  const { shape } = pose.character;
  const shortest = distant ? shape.size / 30 : 0;
  readLooks(pose);
  for (const box of shape.boxes) {
    if (hidden[box.joint]) continue;
    placeBox(pose, box);
    if (skeleton) solid.opacity *= 0.2;
    if (box.radius === 0 || !distant) {
      visit(box.radius > 0 ? 'round' : 'box', solid, box.joint);
    } else if (solid.size.length() > shortest) {
      solid.size.subScalar(solid.radius / 3);
      visit('box', solid, box.joint);
    }
  }
  const { bones, balls, skulls } = skeleton ? shape.skeleton : shape.bareSkeleton;
  for (const bone of bones) {
    if (hidden[bone.child] || bone.length < shortest) continue;
    placeBone(pose, bone);
    if (solid.size.y > 0) visit('bone', solid, bone.joint);
  }
  for (const round of distant && bones.length > 0 ? [skulls] : [skulls, balls]) {
    for (const ball of round) {
      if (hidden[ball.joint]) continue;
      placeBall(pose, ball);
      visit('ball', solid, ball.joint);
    }
  }
}

/** A generous sphere around it and its shadow, which is quick to find. */
export function reachOf({ root, positions, scales, character }: Pose): Sphere {
  let furthest = 0;
  for (const value of positions) furthest = Math.max(furthest, Math.abs(value));
  const scale = scales?.reduce((most, value) => Math.max(most, Math.abs(value)), 1) ?? 1;
  return new Sphere(root, 2 * (furthest + scale * character.shape.size));
}

/** It is empty if nothing is visible. */
export function boundsOf(poses: readonly Pose[]): Box3 {
  const bounds = new Box3();
  for (const pose of poses) {
    const pieces: Box3[] = [];
    forEachSolid(pose, {}, (_kind, { centre, rotation, size }) => {
      pieces.push(boundsOfBlock(centre, rotation, size));
    });
    bounds.union(boundsOfSubject(pieces));
  }
  return bounds;
}

export interface Hit {
  character: string;
  joint: number;
}

/** The nearest solid along a ray, or else the nearest that it misses by under `slack` radians. */
export function pick(poses: readonly Pose[], ray: Ray, skeleton: boolean, slack: number) {
  const box = new Box3();
  const local = new Ray();
  const point = new Vector3();
  for (const margin of [0, slack]) {
    let best: Hit | undefined;
    let nearest = Infinity;
    for (const pose of poses) {
      forEachSolid(pose, { skeleton }, (_kind, { centre, rotation, size }, joint) => {
        rotation.conjugate();
        local.origin.subVectors(ray.origin, centre).applyQuaternion(rotation);
        local.direction.copy(ray.direction).applyQuaternion(rotation);
        box.setFromCenterAndSize(point.setScalar(0), size);
        box.expandByScalar(margin * local.origin.length());
        const distance = local.intersectBox(box, point)?.distanceTo(local.origin) ?? Infinity;
        if (distance >= nearest || Number.isNaN(distance)) return;
        nearest = distance;
        best = { character: pose.character.name, joint };
      });
    }
    if (best) return best;
  }
  return undefined;
}
