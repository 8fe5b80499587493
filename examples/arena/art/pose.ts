// The knight's control rig. A pose says where the hips, hands and feet are, as an animator would,
// and `solve` works out the joints from that.
import { Euler, MathUtils, Matrix4, Quaternion, Vector3 } from 'three';
import { offsetOf, SKELETON, type Triple } from './skeleton.js';

/** Turns are in degrees: forward, to the left, and toward the right shoulder. */
export interface Pose {
  /** The hips' place, and their turn. */
  hips: Triple;
  pelvis: Triple;
  /** Turns from the pelvis, and from the chest. */
  torso: Triple;
  head: Triple;
  /** Each ankle's place, and its foot's turn, in the model's space. */
  leftAnkle: Triple;
  leftFoot: Triple;
  rightAnkle: Triple;
  rightFoot: Triple;
  /** In the chest's space: each wrist's place, and the ways that its elbow and its arms point. */
  swordWrist: Triple;
  swordElbow: Triple;
  blade: Triple;
  shieldWrist: Triple;
  shieldElbow: Triple;
  shield: Triple;
}

export const ANKLE_HEIGHT = 0.1;
/** A wrist that is put lower rests on the floor. */
const LOWEST_WRIST = 0.08;

export const READY: Pose = {
  hips: [0, 0.85, 0],
  pelvis: [3, -12, 0],
  torso: [4, 8, 0],
  head: [-5, 4, 0],
  leftAnkle: [0.17, ANKLE_HEIGHT, 0.12],
  leftFoot: [0, 6, 0],
  rightAnkle: [-0.18, ANKLE_HEIGHT, -0.12],
  rightFoot: [0, -28, 0],
  swordWrist: [-0.4, -0.14, 0.22],
  swordElbow: [-0.5, -0.4, -0.8],
  blade: [-0.15, 0.8, 0.6],
  shieldWrist: [0.36, -0.1, 0.24],
  shieldElbow: [0.6, -0.4, -0.7],
  shield: [0.85, 0.05, 0.5],
};

const [X, Y, Z] = [new Vector3(1, 0, 0), new Vector3(0, 1, 0), new Vector3(0, 0, 1)];

function turn([pitch, yaw, roll]: Triple, share = 1): Quaternion {
  const scale = MathUtils.DEG2RAD * share;
  return new Quaternion().setFromEuler(new Euler(pitch * scale, yaw * scale, roll * scale, 'YXZ'));
}

type Axes = readonly [exact: Vector3, rough: Vector3];

/** The rotation that takes one pair of directions to another. */
function align(from: Axes, to: Axes): Quaternion {
  const frame = ([exact, rough]: Axes) => {
    const x = exact.clone().normalize();
    const y = rough.clone().projectOnPlane(x).normalize();
    return new Quaternion().setFromRotationMatrix(
      new Matrix4().makeBasis(x, y, x.clone().cross(y)),
    );
  };
  return frame(to).multiply(frame(from).invert());
}

/** The joints in the model's space, set from the hips down. */
class Figure {
  readonly #turns = new Map<string, Quaternion>();

  constructor(private readonly hips: Vector3) {}

  turnOf(joint: string | undefined): Quaternion {
    return this.#turns.get(joint ?? '')?.clone() ?? new Quaternion();
  }

  placeOf(joint: string): Vector3 {
    const parent = SKELETON.find(({ name }) => name === joint)?.parent;
    if (!parent) return this.hips.clone();
    return offsetOf(joint).applyQuaternion(this.turnOf(parent)).add(this.placeOf(parent));
  }

  set(joint: string, rotation: Quaternion): void {
    this.#turns.set(joint, rotation);
  }

  /** Two-bone IK. The hinge points along `restPole` in the T-pose, and now along `pole`. */
  reach([upper, lower, end]: string[], target: Vector3, restPole: Vector3, pole: Vector3): void {
    const [first, second] = [offsetOf(lower), offsetOf(end)];
    const [a, b] = [first.length(), second.length()];
    // A limb never quite locks, so that its hinge keeps a direction.
    const span = target.sub(this.placeOf(upper)).clampLength(0, 0.995 * (a + b));
    const opening = Math.acos((a * a + span.lengthSq() - b * b) / (2 * a * span.length()));
    const hinge = span.clone().cross(pole).normalize();
    const toHinge = span.clone().setLength(a).applyAxisAngle(hinge, opening);
    const restHinge = first.clone().cross(restPole);
    this.set(upper, align([first, restHinge], [toHinge, hinge]));
    this.set(lower, align([second, restHinge], [span.sub(toHinge), hinge]));
  }
}

function poseLeg(figure: Figure, side: string, ankle: Triple, foot: Triple): void {
  const joints = ['UpperLeg', 'LowerLeg', 'Foot'].map((part) => side + part);
  // The knee bends about an axis between the pelvis's and the foot's.
  const across = X.clone().applyQuaternion(figure.turnOf('Hips').slerp(turn(foot), 0.5));
  const pole = new Vector3(...ankle).sub(figure.placeOf(joints[0])).cross(across);
  figure.reach(joints, new Vector3(...ankle), Z, pole);
  figure.set(joints[2], turn(foot));
}

/** `holds` is the hand's axis that its arms lie along, which is turned to `aim`. */
function poseArm(figure: Figure, side: string, holds: Vector3, controls: Triple[]): void {
  const joints = ['UpperArm', 'LowerArm', 'Hand'].map((part) => side + part);
  const chest = figure.turnOf('Chest');
  const [wrist, elbow, aim] = controls.map((each) => new Vector3(...each).applyQuaternion(chest));
  wrist.add(figure.placeOf('Chest'));
  wrist.y = Math.max(wrist.y, LOWEST_WRIST);
  figure.reach(joints, wrist, Z.clone().negate(), elbow);
  const forearm = figure.placeOf(joints[2]).sub(figure.placeOf(joints[1]));
  figure.set(joints[2], align([holds, offsetOf(joints[2])], [aim, forearm]));
}

/** Each joint's rotation from its parent, in the skeleton's order. */
export function solve(pose: Pose): Quaternion[] {
  const figure = new Figure(new Vector3(...pose.hips));
  figure.set('Hips', turn(pose.pelvis));
  figure.set('Spine', figure.turnOf('Hips').multiply(turn(pose.torso, 0.5)));
  figure.set('Chest', figure.turnOf('Hips').multiply(turn(pose.torso)));
  figure.set('Neck', figure.turnOf('Chest').multiply(turn(pose.head, 0.5)));
  figure.set('Head', figure.turnOf('Chest').multiply(turn(pose.head)));
  poseLeg(figure, 'Left', pose.leftAnkle, pose.leftFoot);
  poseLeg(figure, 'Right', pose.rightAnkle, pose.rightFoot);
  poseArm(figure, 'Left', Y, [pose.shieldWrist, pose.shieldElbow, pose.shield]);
  poseArm(figure, 'Right', Z, [pose.swordWrist, pose.swordElbow, pose.blade]);
  return SKELETON.map(({ name, parent }) =>
    figure.turnOf(parent).invert().multiply(figure.turnOf(name)),
  );
}
