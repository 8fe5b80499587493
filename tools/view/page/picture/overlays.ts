// Turns a pose's hit shapes and IK targets into solids.
import { Color, Vector3 } from 'three';
import { HitShape, jointPosition, type Pose, Target } from '../frame';
import { type Kind, Solid } from './batch';

type Add = (kind: Kind, solid: Solid) => void;

const HIT_SHAPE = new Color('#00b84a');
/** By kind: a planted foot, a look, a reach and its pole. */
const TARGETS = ['#12b8a6', '#f2b705', '#ff3d2e', '#a35cff'].map((color) => new Color(color));
/** In bodies. */
const TARGET_SIZE = 0.045;
const UP = new Vector3(0, 1, 0);

const solid = new Solid();

export function forEachHitShape({ root, hitShapes }: Pose, add: Add): void {
  for (let at = 0; at < hitShapes.length; at += HitShape.length) {
    solid.centre.fromArray(hitShapes, at + HitShape.centre).add(root);
    solid.rotation.fromArray(hitShapes, at + HitShape.rotation);
    solid.size.fromArray(hitShapes, at + HitShape.size);
    solid.size.clampScalar(solid.size.length() / 1000, Infinity);
    solid.radius = hitShapes[at + HitShape.radius];
    solid.color.copy(HIT_SHAPE);
    add(solid.radius > 0 ? 'round' : 'box', solid);
  }
}

/** Each is a ball, which grows with the weight, on a line from the joint that it draws. */
export function forEachTarget(pose: Pose, add: Add): void {
  const { root, targets, character } = pose;
  for (let at = 0; at < targets.length; at += Target.length) {
    const weight = targets[at + Target.weight];
    if (weight <= 0) continue;
    const place = new Vector3().fromArray(targets, at + Target.place).add(root);
    const line = jointPosition(pose, targets[at + Target.joint], new Vector3()).sub(place);
    const width = TARGET_SIZE * character.shape.size * (0.4 + 0.6 * weight);
    solid.color.copy(TARGETS[targets[at + Target.kind]]);
    solid.centre.copy(place);
    solid.size.setScalar(width);
    solid.radius = width / 2;
    add('round', solid);

    solid.centre.copy(place).addScaledVector(line, 0.5);
    solid.size.set(width / 6, line.length() + width / 6, width / 6);
    solid.radius = width / 12;
    solid.rotation.setFromUnitVectors(UP, line.lengthSq() > 0 ? line.normalize() : UP);
    add('round', solid);
  }
}
