// The knight's joints, in a T-pose that faces +Z. Its left is +X, and no joint is turned at rest.
import { Vector3 } from 'three';

export type Triple = readonly [number, number, number];

export interface Joint {
  name: string;
  parent?: string;
  /** In the model's space. */
  place: Triple;
}

export const SIDES = [
  { side: 'Left', sign: 1 },
  { side: 'Right', sign: -1 },
] as const;

export const SKELETON: readonly Joint[] = [
  { name: 'Hips', place: [0, 0.9, 0] },
  { name: 'Spine', parent: 'Hips', place: [0, 1, 0] },
  { name: 'Chest', parent: 'Spine', place: [0, 1.16, 0] },
  { name: 'Neck', parent: 'Chest', place: [0, 1.4, 0] },
  { name: 'Head', parent: 'Neck', place: [0, 1.47, 0] },
  ...SIDES.flatMap(({ side, sign }): Joint[] => [
    { name: `${side}UpperArm`, parent: 'Chest', place: [sign * 0.25, 1.33, 0] },
    { name: `${side}LowerArm`, parent: `${side}UpperArm`, place: [sign * 0.52, 1.33, 0] },
    { name: `${side}Hand`, parent: `${side}LowerArm`, place: [sign * 0.77, 1.33, 0] },
    { name: `${side}UpperLeg`, parent: 'Hips', place: [sign * 0.115, 0.86, 0] },
    { name: `${side}LowerLeg`, parent: `${side}UpperLeg`, place: [sign * 0.115, 0.48, 0] },
    { name: `${side}Foot`, parent: `${side}LowerLeg`, place: [sign * 0.115, 0.1, 0] },
  ]),
];

export function indexOf(name: string): number {
  const index = SKELETON.findIndex((joint) => joint.name === name);
  if (index < 0) throw new Error(`the skeleton has no joint '${name}'`);
  return index;
}

/** From its parent, at rest. */
export function offsetOf(name: string): Vector3 {
  const { place, parent } = SKELETON[indexOf(name)];
  const offset = new Vector3(...place);
  return parent ? offset.sub(new Vector3(...SKELETON[indexOf(parent)].place)) : offset;
}
