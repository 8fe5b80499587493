// Everything that the knight does besides walking and running, as key poses.
import { RISE_SECONDS, SLASH } from '../shared/rules.js';
import { type Clip, type Key, keyed } from './clip.js';
import { ANKLE_HEIGHT, type Pose, READY } from './pose.js';
import { SKELETON } from './skeleton.js';

const TRUNK = ['Spine', 'Chest', 'Neck', 'Head'];
const UPPER_BODY = [
  ...TRUNK,
  ...SKELETON.map(({ name }) => name).filter((name) => /Arm|Hand/.test(name)),
];

/** `READY` from the waist up, over hips that face ahead. */
const SQUARE: Pose = { ...READY, pelvis: [0, 0, 0], torso: [7, -4, 0] };

function upperBody(name: string, keys: Key[]): Clip {
  return { ...keyed(name, keys), joints: UPPER_BODY };
}

/** One pose of the aim offset. The chest takes the whole turn, so a slash follows the aim. */
function aim(name: string, yaw: number, pitch: number): Clip {
  const pose: Pose = { ...SQUARE, torso: [-pitch, yaw, 0], head: [-pitch / 4, yaw / 6, 0] };
  return { name, seconds: 1, framesPerSecond: 1, joints: TRUNK, poseAt: () => pose };
}

function slash(name: string, [windUp, start, middle, end, spent]: Partial<Pose>[]): Clip {
  const { seconds, cutsFrom, cutsTo } = SLASH;
  const cut = cutsTo - cutsFrom;
  const keys: Key[] = [
    [0, SQUARE],
    [cutsFrom - 0.02, windUp],
    [cutsFrom + 0.3 * cut, start],
    [cutsFrom + 0.55 * cut, middle],
    [cutsFrom + 0.85 * cut, end],
    [cutsTo + 0.07, spent],
    [seconds, SQUARE],
  ];
  // At 30 frames a second, the whole cut would be five of them.
  return { ...upperBody(name, keys), framesPerSecond: 60 };
}

// prettier-ignore
const FOREHAND: Partial<Pose>[] = [
  { torso: [-6, -52, 4], head: [2, 42, 0],
    swordWrist: [-0.52, 0.3, 0.08], swordElbow: [-0.4, -0.9, -0.2], blade: [-0.1, 0.6, -0.8],
    shieldWrist: [0.3, 0, 0.34] },
  { torso: [4, -26, 2], head: [-2, 22, 0],
    swordWrist: [-0.52, 0.18, 0.34], blade: [-0.92, 0.38, -0.05] },
  { torso: [12, 10, 0], head: [-8, -6, 0],
    swordWrist: [-0.26, 0.1, 0.5], swordElbow: [-0.6, -0.8, 0], blade: [-0.55, 0.2, 0.82] },
  { torso: [16, 46, -4], head: [-10, -34, 0],
    swordWrist: [-0.02, 0.02, 0.43], blade: [0.15, 0, 1],
    shieldWrist: [0.48, -0.14, -0.02], shield: [1, 0, -0.1] },
  { torso: [16, 60, -5], head: [-10, -44, 0],
    swordWrist: [0.04, -0.02, 0.37], blade: [0.4, 0.02, 0.9] },
];

// prettier-ignore
const BACKHAND: Partial<Pose>[] = [
  { torso: [0, 50, -4], head: [0, -40, 0],
    swordWrist: [0.02, 0.24, 0.34], swordElbow: [-0.8, -0.3, 0.4], blade: [0.65, 0.55, -0.5],
    shieldWrist: [0.46, -0.2, 0], shield: [1, 0, 0] },
  { torso: [6, 24, -2], head: [-3, -20, 0],
    swordWrist: [-0.08, 0.18, 0.44], blade: [0.92, 0.35, 0.15] },
  { torso: [12, -10, 0], head: [-8, 6, 0],
    swordWrist: [-0.3, 0.1, 0.5], swordElbow: [-0.9, -0.4, 0], blade: [0.5, 0.18, 0.85] },
  { torso: [14, -44, 4], head: [-10, 32, 0],
    swordWrist: [-0.58, 0.02, 0.36], swordElbow: [-0.6, -0.4, -0.6], blade: [-0.1, 0, 1],
    shieldWrist: [0.3, -0.06, 0.3], shield: [0.7, 0, 0.7] },
  { torso: [13, -56, 5], head: [-10, 42, 0],
    swordWrist: [-0.66, -0.02, 0.22], blade: [-0.35, 0.05, 0.93] },
];

// prettier-ignore
const GUARDING: Pose = {
  ...SQUARE, torso: [12, -22, 0], head: [-4, 20, 0],
  shieldWrist: [0.26, 0.2, 0.33], shieldElbow: [1, -0.5, 0.1], shield: [0.36, 0.2, 0.92],
  swordWrist: [-0.42, -0.04, 0.16], blade: [0.1, 0.75, 0.65],
};

// prettier-ignore
const REELING: Partial<Pose> = {
  torso: [-16, -12, 5], head: [-14, 8, 0],
  swordWrist: [-0.6, 0.06, 0.2], blade: [-0.5, 0.85, 0.1],
  shieldWrist: [0.58, 0.08, 0.2], shield: [0.8, 0.45, -0.3],
};

// prettier-ignore
const LEAPING: Partial<Pose> = {
  hips: [0, 0.92, 0], pelvis: [6, -8, 0], torso: [2, 8, 0],
  leftAnkle: [0.13, 0.44, 0.16], leftFoot: [20, 5, 0],
  rightAnkle: [-0.13, 0.26, -0.24], rightFoot: [55, -8, 0],
  swordWrist: [-0.56, 0, 0.12], blade: [-0.35, 0.85, 0.3],
  shieldWrist: [0.52, 0.02, 0.2], shield: [0.9, 0.35, 0],
};

/** Both ways of getting up pass through this, with the left foot where it will stay. */
// prettier-ignore
const KNEELING: Partial<Pose> = {
  hips: [0, 0.46, -0.1], pelvis: [22, -8, 0], torso: [22, 4, 0], head: [-22, 0, 0],
  leftAnkle: READY.leftAnkle, leftFoot: READY.leftFoot,
  rightAnkle: [-0.16, 0.17, -0.4], rightFoot: [60, -10, 0],
  swordWrist: [-0.42, -0.14, 0.3], swordElbow: READY.swordElbow, blade: [-0.25, 0.9, 0.35],
  shieldWrist: [0.4, -0.1, 0.28], shield: READY.shield,
};

// prettier-ignore
const STANDING_UP: Key[] = [
  [1, KNEELING],
  [1.25, { hips: [0, 0.74, 0], pelvis: [16, -10, 0], torso: [14, 6, 0], head: [-20, 2, 0],
           rightAnkle: [-0.17, 0.19, -0.24], rightFoot: [25, -20, 0] }],
  [RISE_SECONDS, READY],
];

/** It starts with its head toward -Z, and its hips over the root. */
// prettier-ignore
const FROM_BACK: Key[] = [
  [0, {
    hips: [0, 0.17, 0], pelvis: [-88, 0, 0], torso: [0, 0, 0], head: [6, 0, 0],
    leftAnkle: [0.2, 0.1, 0.76], leftFoot: [-70, 15, 0],
    rightAnkle: [-0.2, 0.1, 0.76], rightFoot: [-70, -15, 0],
    swordWrist: [-0.55, -0.2, -0.06], swordElbow: [-1, 0.5, -0.1], blade: [-0.85, 0.45, 0.15],
    shieldWrist: [0.55, -0.2, -0.04], shieldElbow: [1, 0.5, -0.1], shield: [0.3, 0, 1],
  }],
  [0.15, {}],
  [0.5, {
    pelvis: [-42, 0, 0], torso: [34, -8, 0], head: [10, 0, 0],
    leftAnkle: [0.2, ANKLE_HEIGHT, 0.44], leftFoot: [0, 8, 0],
    rightAnkle: [-0.18, ANKLE_HEIGHT, 0.56], rightFoot: [-25, -15, 0],
    swordWrist: [-0.42, -0.32, -0.14], swordElbow: [-0.6, 0.2, -0.8], blade: [-0.6, 0.3, 0.75],
    shieldWrist: [0.38, -0.02, 0.32], shieldElbow: READY.shieldElbow, shield: [0.9, 0.2, 0.3],
  }],
  [0.75, {
    hips: [-0.03, 0.33, -0.06], pelvis: [0, -8, 8], torso: [34, -6, 8], head: [-10, 0, -8],
    leftAnkle: [0.18, ANKLE_HEIGHT, 0.2], rightAnkle: [-0.22, 0.14, 0.04], rightFoot: [15, -25, 0],
    swordWrist: [-0.46, -0.28, 0.14], blade: [-0.5, 0.7, 0.5],
  }],
  ...STANDING_UP,
];

/** It starts with its head toward +Z. */
// prettier-ignore
const FROM_FRONT: Key[] = [
  [0, {
    hips: [0, 0.18, 0], pelvis: [88, 0, 0], torso: [0, 0, 0], head: [-12, 35, 0],
    leftAnkle: [0.18, 0.14, -0.76], leftFoot: [130, 0, 0],
    rightAnkle: [-0.18, 0.14, -0.76], rightFoot: [130, 0, 0],
    swordWrist: [-0.48, 0.25, 0.14], swordElbow: [-0.6, -0.6, -0.5], blade: [-0.4, 0.9, -0.1],
    shieldWrist: [0.5, 0.22, 0.1], shieldElbow: [0.6, -0.6, -0.5], shield: [0.35, 0, -1],
  }],
  [0.15, {}],
  [0.45, {
    hips: [0, 0.33, -0.06], pelvis: [72, 0, 0], torso: [-12, 0, 0], head: [-20, 8, 0],
    leftAnkle: [0.17, 0.17, -0.68], leftFoot: [90, 0, 0],
    rightAnkle: [-0.17, 0.17, -0.68], rightFoot: [90, 0, 0],
    swordWrist: [-0.36, -0.02, 0.48], blade: [-0.4, 0.85, 0.3],
    shieldWrist: [0.4, 0.02, 0.36], shield: [0.9, 0.3, -0.3],
  }],
  [0.72, {
    hips: [0, 0.47, -0.14], pelvis: [60, -6, 0], torso: [14, 0, 0], head: [-35, 0, 0],
    leftAnkle: [0.22, 0.2, -0.2], leftFoot: [40, 6, 0],
    rightAnkle: [-0.16, 0.17, -0.48], rightFoot: [70, -6, 0],
    swordWrist: [-0.36, 0.04, 0.48], blade: [-0.35, 0.93, 0],
  }],
  ...STANDING_UP,
];

// prettier-ignore
const IDLE: Key[] = [
  [0, {}],
  [1.2, { hips: [0, 0.835, 0], torso: [7, 8, 0], head: [-7, 4, 0], blade: [-0.15, 0.77, 0.64] }],
  [2.4, READY],
];

// prettier-ignore
const JUMP: Key[] = [
  [0, { hips: [0, 0.92, 0] }],
  [0.2, LEAPING],
  [0.6, { leftAnkle: [0.15, 0.2, 0.16], rightAnkle: [-0.15, 0.2, -0.14], rightFoot: [25, -15, 0] }],
];

// prettier-ignore
const LAND: Key[] = [
  [0, {}],
  [0.1, { hips: [0, 0.66, -0.04], pelvis: [16, -12, 0], torso: [14, 8, 0], head: [-18, 4, 0] }],
  [0.4, READY],
];

// prettier-ignore
export function actions(): Clip[] {
  return [
    { ...keyed('Idle', IDLE), framesPerSecond: 10 },
    keyed('Jump', JUMP),
    keyed('Land', LAND),
    aim('AimAhead', 0, 0),
    aim('AimLeft', 80, 0),
    aim('AimUp', 0, 50),
    aim('AimDown', 0, -50),
    slash('Forehand', FOREHAND),
    slash('Backhand', BACKHAND),
    { ...upperBody('Guard', [[0, GUARDING], [1, GUARDING]]), framesPerSecond: 1 },
    upperBody('Stagger', [[0, SQUARE], [0.1, REELING], [0.22, {}], [0.6, SQUARE]]),
    keyed('RiseFromBack', FROM_BACK),
    keyed('RiseFromFront', FROM_FRONT),
  ];
}
