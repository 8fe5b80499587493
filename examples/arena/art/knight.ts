// The knight's armour, piece by piece, in the skeleton's T-pose.
import { type BufferGeometry, MathUtils } from 'three';
import { ball, band, type Binding, block, type Part, part, turned } from './shapes.js';
import { SIDES } from './skeleton.js';

// prettier-ignore
const OUTLINES = {
  helm: [[1.44, 0], [1.43, 0.185], [1.5, 0.172], [1.68, 0.18], [1.76, 0.155], [1.82, 0.095],
         [1.845, 0]],
  slit: [[1.6, 0.183], [1.655, 0.186]],
  visor: [[1.45, 0.17], [1.46, 0.2], [1.6, 0.225], [1.605, 0.16]],
  neck: [[1.36, 0.1], [1.42, 0.09], [1.48, 0.09]],
  collar: [[1.36, 0.15], [1.385, 0.185], [1.42, 0.175], [1.445, 0.1]],
  cuirass: [[1.12, 0.15], [1.12, 0.21], [1.2, 0.245], [1.29, 0.255], [1.36, 0.22], [1.41, 0.1]],
  waist: [[0.94, 0.19], [1, 0.182], [1.06, 0.186], [1.16, 0.195]],
  skirt: [[0.69, 0.275], [0.77, 0.258], [0.85, 0.235], [0.94, 0.198]],
  lining: [[0.9, 0.15], [0.77, 0.24], [0.69, 0.265]],
  sleeve: [[0.22, 0.07], [0.38, 0.07], [0.47, 0.062], [0.52, 0.06], [0.57, 0.058], [0.76, 0.045]],
  pauldron: [[0.17, 0], [0.19, 0.07], [0.25, 0.118], [0.32, 0.132], [0.38, 0.128], [0.38, 0.05]],
  vambrace: [[0.585, 0.04], [0.575, 0.088], [0.66, 0.068], [0.76, 0.058], [0.77, 0]],
  hose: [[0.1, 0.055], [0.42, 0.07], [0.48, 0.076], [0.54, 0.082], [0.72, 0.098], [0.88, 0.07]],
  greave: [[0.13, 0.05], [0.13, 0.082], [0.2, 0.072], [0.33, 0.092], [0.41, 0.09], [0.41, 0.05]],
  sabaton: [[0.05, 0.076], [0.1, 0.07], [0.135, 0.045], [0.15, 0]],
  shieldBack: [[0.02, 0], [0, 0.28]],
  shieldFace: [[0.015, 0.28], [0.045, 0.17], [0.055, 0]],
} as const;

/** Passes from one joint to a second as a coordinate goes from `start` to `end`. */
function bend(joint: string, second: string, axis: 'x' | 'y', start: number, end: number): Binding {
  return (vertex) => {
    const along = MathUtils.inverseLerp(start, end, vertex[axis]);
    return { joint, second, share: MathUtils.smoothstep(along, 0, 1) };
  };
}

/** The hem follows the thigh beneath it, except in the middle, where it hangs between the two. */
const hem: Binding = ({ x, y }) => ({
  joint: 'Hips',
  second: x > 0 ? 'LeftUpperLeg' : 'RightUpperLeg',
  share: (1 - MathUtils.smoothstep(y, 0.62, 0.96)) * Math.min(0.85, Math.abs(x) / 0.08),
});

/** One of the crest's fan, which leans forward by so many degrees. */
function feather(lean: number): BufferGeometry {
  const upright = ball(0.04, 0.13, 0.085).rotateX(-0.5).translate(0, 0.245, -0.02);
  return upright.rotateX(MathUtils.degToRad(lean)).translate(0, 1.66, 0);
}

function helmet(): Part[] {
  return [
    part('Steel', turned(OUTLINES.helm), 'Head'),
    part('Shadow', turned(OUTLINES.slit, 5, 2.24), 'Head'),
    part('Steel', turned(OUTLINES.visor, 4, 2.6), 'Head'),
    part('Gold', band(1.678, 0.193, 0.04), 'Head'),
    part('Gold', block(0.036, 0.24, 0.04, 0.012).translate(0, 1.575, 0.208), 'Head'),
    ...[12, -12, -36, -60, -84].map((lean) => part('Cloth', feather(lean), 'Head')),
  ];
}

function trunk(): Part[] {
  const oval = (shape: BufferGeometry) => shape.scale(1, 1, 0.76);
  const badge = block(0.08, 0.08, 0.03, 0.01).rotateZ(Math.PI / 4);
  return [
    part('Mail', turned(OUTLINES.neck, 8), bend('Chest', 'Neck', 'y', 1.38, 1.42)),
    part('Cloth', turned(OUTLINES.collar), 'Chest'),
    part('Steel', oval(turned(OUTLINES.cuirass)), 'Chest'),
    part('Gold', oval(band(1.125, 0.222, 0.03)), 'Chest'),
    part('Gold', badge.translate(0, 1.26, 0.188), 'Chest'),
    part('Cloth', oval(turned(OUTLINES.waist)), bend('Hips', 'Spine', 'y', 0.96, 1.06)),
    part('Leather', oval(band(0.955, 0.212, 0.065)), 'Hips'),
    part('Gold', block(0.085, 0.08, 0.03, 0.01).translate(0, 0.955, 0.162), 'Hips'),
    part('Mail', ball(0.18, 0.13, 0.13).translate(0, 0.87, 0), 'Hips'),
    part('Cloth', oval(turned(OUTLINES.skirt)), hem),
    part('Mail', oval(turned(OUTLINES.lining)), hem),
    part('Gold', oval(band(0.68, 0.28, 0.028)), hem),
  ];
}

/** Each piece is made upright, with its height as the distance from the spine. */
function arm(side: string, sign: number): Part[] {
  const [upper, lower, hand] = [`${side}UpperArm`, `${side}LowerArm`, `${side}Hand`];
  const parts = [
    part('Mail', turned(OUTLINES.sleeve, 8), bend(upper, lower, 'x', sign * 0.47, sign * 0.57)),
    part('Steel', turned(OUTLINES.pauldron, 12).translate(-sign * 0.02, 0, 0), upper),
    part('Gold', band(0.385, 0.136, 0.026, 12).translate(-sign * 0.02, 0, 0), upper),
    part('Steel', ball(0.066).translate(0, 0.52, -0.018), lower),
    part('Steel', turned(OUTLINES.vambrace, 10), lower),
    part('Leather', block(0.115, 0.145, 0.13, 0.04).translate(0, 0.83, 0), hand),
  ];
  for (const { shape } of parts) shape.rotateZ((-sign * Math.PI) / 2).translate(0, 1.33, 0);
  return parts;
}

function leg(side: string, sign: number): Part[] {
  const [upper, lower, foot] = [`${side}UpperLeg`, `${side}LowerLeg`, `${side}Foot`];
  const parts = [
    part('Mail', turned(OUTLINES.hose, 10), bend(upper, lower, 'y', 0.54, 0.42)),
    part('Steel', ball(0.082, 0.085, 0.075).translate(0, 0.48, 0.035), lower),
    part('Steel', turned(OUTLINES.greave, 10), lower),
    part('Leather', block(0.16, 0.07, 0.29, 0.03).translate(0, 0.035, 0.05), foot),
    part('Steel', turned(OUTLINES.sabaton, 10).scale(1, 1, 1.85).translate(0, 0, 0.05), foot),
  ];
  for (const { shape } of parts) shape.translate(sign * 0.115, 0, 0);
  return parts;
}

export function body(): Part[] {
  const limbs = SIDES.flatMap(({ side, sign }) => [...arm(side, sign), ...leg(side, sign)]);
  return [...helmet(), ...trunk(), ...limbs];
}

/** It lies on the back of the left hand. */
export function shield(): Part[] {
  const parts = [
    part('Leather', turned(OUTLINES.shieldBack, 20), 'LeftHand'),
    part('Cloth', turned(OUTLINES.shieldFace, 20), 'LeftHand'),
    part('Steel', band(0.012, 0.3, 0.04, 20), 'LeftHand'),
    part('Gold', band(0.042, 0.18, 0.018, 20), 'LeftHand'),
    part('Steel', ball(0.08, 0.05, 0.08).translate(0, 0.06, 0), 'LeftHand'),
  ];
  for (const { shape } of parts) shape.translate(0.76, 1.4, 0);
  return parts;
}
