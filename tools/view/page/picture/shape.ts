// Works out once, for each rig, the solids that stand for it.
import { Box3, Color, Quaternion, Vector3 } from 'three';
import type { Block, Joint, Rig } from '../protocol';
import { boundsOfBlock, boundsOfSubject, longestSide } from './bounds';

export interface BoxPart {
  joint: number;
  size: Vector3;
  position: Vector3;
  rotation: Quaternion;
  color: Color;
  opacity: number;
  /** Of its edges. A rig's own boxes have none. */
  radius: number;
}

/** From a joint to one of its children. */
export interface BonePart {
  joint: number;
  child: number;
  /** At rest, in the joint's space; `aim` turns +Y to it. */
  direction: Vector3;
  aim: Quaternion;
  length: number;
  color: Color;
}

export interface BallPart {
  joint: number;
  size: Vector3;
  /** Of its centre, in the joint's space. */
  position: Vector3;
  color: Color;
}

const UP = new Vector3(0, 1, 0);
const COLORS = {
  left: new Color('#3d8fe0'),
  right: new Color('#f0803c'),
  middle: new Color('#7d8aa3'),
  ball: new Color('#39425a'),
};
const BODY_COLORS = {
  left: new Color('#6aa5e0'),
  right: new Color('#ee9a60'),
  middle: new Color('#c3c8d4'),
};

/** The side that its name gives, as in `LeftHand`, `LHipJoint` or `hand.R`. */
function sideOf(name: string): 'left' | 'right' | 'middle' {
  const words = name.match(/[A-Z]?[a-z]+|[A-Z]+(?![a-z])/g) ?? [];
  const says = (side: RegExp) => words.some((word) => side.test(word));
  return says(/^(l$|left)/i) ? 'left' : says(/^(r$|right)/i) ? 'right' : 'middle';
}

function placeOf({ size, position, rotation }: Block) {
  return {
    size: new Vector3(...size),
    position: new Vector3(...position),
    rotation: new Quaternion(...rotation),
  };
}

function measure(joints: Joint[], boxes: BoxPart[]): number {
  const pieces = boxes.map((box) => {
    const { rest, turn, scale } = joints[box.joint];
    const [rotation, size] = [new Quaternion(...turn), new Vector3(...scale)];
    const centre = box.position.clone().multiply(size).applyQuaternion(rotation);
    return boundsOfBlock(
      centre.add(new Vector3(...rest)),
      rotation.multiply(box.rotation),
      size.multiply(box.size),
    );
  });
  for (const { rest, isControl } of joints) {
    if (!isControl) pieces.push(new Box3().expandByPoint(new Vector3(...rest)));
  }
  const longest = longestSide(boundsOfSubject(pieces));
  return Number.isFinite(longest) && longest > 0 ? longest : 1;
}

/** The joints at the origin that only place the body, such as a `root` between the feet. */
function findCarriers(joints: Joint[], size: number): Set<number> {
  const parents = new Set(joints.map((joint) => joint.parent));
  const limbs = joints.map(() => 0);
  joints.forEach(({ parent }, index) => {
    if (parent >= 0 && parents.has(index)) limbs[parent] += 1;
  });
  const trunk = limbs.findIndex((count) => count > 1);
  const carriers = new Set<number>();
  for (let above = joints[trunk]?.parent ?? -1; above >= 0; above = joints[above].parent) {
    if (Math.hypot(...joints[above].rest) < size / 100) carriers.add(above);
  }
  return carriers;
}

/** The joints with no box on them or below them, such as a skinned hand's. */
function findBare(joints: Joint[]): boolean[] {
  const bare = joints.map((joint) => !joint.box);
  for (let joint = joints.length - 1; joint >= 0; --joint) {
    if (!bare[joint] && joints[joint].parent >= 0) bare[joints[joint].parent] = false;
  }
  return bare;
}

interface Skeleton {
  bones: BonePart[];
  balls: BallPart[];
  skulls: BallPart[];
}

export class Shape {
  /** Its longest side at rest, roughly. */
  readonly size: number;
  readonly boxes: BoxPart[] = [];
  readonly skeleton: Skeleton;
  /** As much of the skeleton as the boxes leave unaccounted for. */
  readonly bareSkeleton: Skeleton;

  constructor(readonly rig: Rig) {
    const { joints } = rig;
    joints.forEach(({ box }, joint) => {
      if (!box) return;
      const color = new Color().fromArray(box.color);
      this.boxes.push({ joint, ...placeOf(box), color, opacity: box.color[3], radius: 0 });
    });
    for (const { joint, radius, ...block } of rig.body) {
      const color = BODY_COLORS[sideOf(joints[joint].name)];
      this.boxes.push({ joint, ...placeOf(block), color, opacity: 1, radius });
    }
    this.size = measure(joints, this.boxes);
    const bones = this.findBones();
    if (rig.body.length > 0) {
      this.skeleton = { bones, balls: this.ballsOf(bones), skulls: [] };
      this.bareSkeleton = { bones: [], balls: [], skulls: [] };
    } else if (4 * this.boxes.length < joints.length) {
      const balls = this.ballsOf(bones, bones.length === 0 ? this.size / 8 : 0);
      this.skeleton = this.bareSkeleton = { bones, balls, skulls: this.skullsOn(bones) };
    } else {
      const bare = findBare(joints);
      const bareBones = bones.filter(({ joint }) => bare[joint]);
      this.skeleton = { bones, balls: this.ballsOf(bones), skulls: [] };
      this.bareSkeleton = { bones: bareBones, balls: this.ballsOf(bareBones), skulls: [] };
    }
  }

  /** Long bones are slimmer for their length than short ones. */
  widthOf(length: number): number {
    return Math.min(0.42 * length, 0.085 * Math.sqrt(length * this.size));
  }

  private findBones(): BonePart[] {
    const { joints } = this.rig;
    const carriers = findCarriers(joints, this.size);
    return joints.flatMap(({ name, parent, offset, rest, isControl }, child) => {
      if (parent < 0 || carriers.has(parent) || isControl || joints[parent].isControl) return [];
      const length = new Vector3(...rest).distanceTo(new Vector3(...joints[parent].rest));
      if (!(length > this.size / 1000)) return [];
      const direction = new Vector3(...offset).normalize();
      const aim = new Quaternion().setFromUnitVectors(UP, direction);
      const side = sideOf(name);
      const color = COLORS[side === 'middle' ? sideOf(joints[parent].name) : side];
      return { joint: parent, child, direction, aim, length, color };
    });
  }

  private ballsOf(bones: BonePart[], leastWidth = 0): BallPart[] {
    const widest = this.rig.joints.map(() => leastWidth);
    for (const { joint, child, length } of bones) {
      for (const end of [joint, child]) widest[end] = Math.max(widest[end], this.widthOf(length));
    }
    return widest.flatMap((width, joint) => {
      const size = new Vector3().setScalar(0.72 * width);
      return width > 0 ? { joint, size, position: new Vector3(), color: COLORS.ball } : [];
    });
  }

  // A skeleton ends where its skull begins, and is hard to read as a body without one.
  private skullsOn(bones: BonePart[]): BallPart[] {
    const size = new Vector3(0.1, 0.125, 0.11).multiplyScalar(this.size);
    const neck = bones.find(({ child }) => /head$/i.test(this.rig.joints[child].name));
    if (!neck) return [];
    const position = neck.direction.clone().multiplyScalar(0.4 * size.y);
    return [{ joint: neck.child, size, position, color: COLORS.middle }];
  }
}
