// Walks and runs in every direction, from one formula. Each plays in place, with the planted foot
// going backward at exactly the gait's speed, which is how the set finds its place in the blend.
// The left foot lands at the start of a cycle, and the right halfway through.
import { MathUtils, Vector3 } from 'three';
import { runSpeed, WALK_SPEED } from '../shared/rules.js';
import { facing, UP } from '../shared/walker.js';
import { type Clip, hermite } from './clip.js';
import { ANKLE_HEIGHT, type Pose, READY } from './pose.js';
import type { Triple } from './skeleton.js';

interface Gait {
  /** Of a cycle of two steps. */
  seconds: number;
  /** The share of a cycle for which a foot is on the ground. */
  duty: number;
  /** How high a foot is lifted. */
  lift: number;
  /** The hips' mean height, and how far they sink as a foot passes under them. */
  height: number;
  sink: number;
  /** How much the trunk and arms join in, from 0 to 1. */
  vigour: number;
}

const WALK: Gait = { seconds: 0.8, duty: 0.56, lift: 0.1, height: 0.83, sink: -0.015, vigour: 0.3 };
const RUN: Gait = { seconds: 0.6, duty: 0.3, lift: 0.3, height: 0.83, sink: 0.035, vigour: 1 };

/** Each direction in degrees to the left, and how far the hips turn to run that way. */
const DIRECTIONS: Record<string, [heading: number, hips: number]> = {
  '': [0, 0],
  ForwardLeft: [45, 35],
  Left: [90, 62],
  BackLeft: [135, -32],
  Back: [180, 0],
  BackRight: [-135, 32],
  Right: [-90, -62],
  ForwardRight: [-45, -35],
};

/** How far a foot is ahead of the hips and above the floor, `phase` cycles after it landed. */
function footAt({ seconds, duty, lift }: Gait, speed: number, phase: number) {
  const stride = speed * seconds;
  const reach = (stride * duty) / 2;
  if (phase <= duty) return { ahead: reach - stride * phase, above: 0, tilt: 0 };
  const t = (phase - duty) / (1 - duty);
  // It leaves and meets the ground at part of the ground's speed. All of it would overstretch.
  const slope = -0.45 * stride * (1 - duty);
  return {
    ahead: hermite(-reach, slope, reach, slope, t),
    // Highest early on, as the heel kicks up behind.
    above: lift * Math.sin(Math.PI * t ** 0.75),
    tilt: 260 * lift * Math.sin(Math.PI * t ** 0.6) * (1 - 1.25 * t),
  };
}

function stride(gait: Gait, speed: number, heading: number, hipsYaw: number, phase: number): Pose {
  const way = facing(MathUtils.degToRad(heading));
  const alongHips = Math.cos(MathUtils.degToRad(heading - hipsYaw));
  const leg = (sign: number, landsAt: number): [Triple, Triple] => {
    const { ahead, above, tilt } = footAt(gait, speed, (phase + landsAt) % 1);
    const ankle = new Vector3(sign * 0.115, ANKLE_HEIGHT + above, 0)
      .applyAxisAngle(UP, MathUtils.degToRad(hipsYaw))
      .addScaledVector(way, ahead);
    return [ankle.toArray(), [alongHips > 0 ? tilt : 0.4 * Math.abs(tilt), hipsYaw + 5 * sign, 0]];
  };
  const [leftAnkle, leftFoot] = leg(1, 0);
  const [rightAnkle, rightFoot] = leg(-1, 0.5);

  const { vigour } = gait;
  // 1 while the left leg is forward, and with it the right arm.
  const swing = vigour * alongHips * Math.cos(2 * Math.PI * (phase + 0.08));
  const load = Math.cos(4 * Math.PI * (phase - gait.duty / 2));
  const lean = vigour * (4 + 9 * way.z);
  return {
    ...READY,
    hips: [0, gait.height - gait.sink * load, 0],
    pelvis: [0.6 * lean * Math.abs(alongHips), hipsYaw - 9 * swing, 0],
    torso: [0.6 * lean + 2 * vigour * load, -0.8 * hipsYaw + 20 * swing, -4 * vigour * way.x],
    head: [-lean, -0.2 * hipsYaw - 11 * swing, 0],
    leftAnkle,
    leftFoot,
    rightAnkle,
    rightFoot,
    swordWrist: [-0.41, -0.14 + 0.04 * swing, 0.16 + 0.13 * swing],
    blade: [-0.25, 0.8 + 0.12 * swing, 0.55 - 0.15 * swing],
    shieldWrist: [0.38, -0.1 - 0.03 * swing, 0.19 - 0.11 * swing],
  };
}

function cycle(name: string, gait: Gait, speed: number, direction: string): Clip {
  const [heading, hips] = DIRECTIONS[direction];
  return {
    name: name + direction,
    seconds: gait.seconds,
    // Enough to follow a run's foot, which is down for a fifth of a second.
    framesPerSecond: gait === RUN ? 50 : 30,
    markers: ['left', 'right'].map((foot, step) => ({
      name: foot,
      time: (step * gait.seconds) / 2,
    })),
    poseAt: (time) => stride(gait, speed, heading, hips, time / gait.seconds),
  };
}

export function gaits(): Clip[] {
  const walks = ['', 'Left', 'Back', 'Right'].map((way) => cycle('Walk', WALK, WALK_SPEED, way));
  const runs = Object.entries(DIRECTIONS).map(([way, [heading]]) =>
    cycle('Run', RUN, runSpeed(MathUtils.degToRad(heading)), way),
  );
  return [...walks, ...runs];
}
