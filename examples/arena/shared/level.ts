// The courtyard, described once. Movement, the bots' paths, the room's solids and the scenery are
// all made from this list. North is -Z, and the floor is at 0.
import { Box3, MathUtils, Vector3 } from 'three';

type Range = readonly [low: number, high: number];

interface Block {
  kind: 'wall' | 'terrace' | 'pillar' | 'crate';
  x: Range;
  z: Range;
  top: number;
}

/** It rises from the floor to `top`, toward one side. */
export interface Slope extends Omit<Block, 'kind'> {
  kind: 'stairs' | 'ramp';
  climbs: keyof typeof UPHILL;
}

export type Piece = Block | Slope;

const UPHILL = {
  north: { axis: 'z', sign: -1 },
  south: { axis: 'z', sign: 1 },
  west: { axis: 'x', sign: -1 },
  east: { axis: 'x', sign: 1 },
} as const;

/** From the middle to the inside of each wall. */
export const HALF_WIDTH = 12;
/** Out of reach of a jump from the terrace. */
export const WALL_HEIGHT = 3.4;
const STEP_RISE = 0.18;

function square(kind: Block['kind'], x: number, z: number, side: number, top = side): Block {
  return { kind, x: [x - side / 2, x + side / 2], z: [z - side / 2, z + side / 2], top };
}

export const LEVEL: readonly Piece[] = [
  { kind: 'wall', x: [-13, 13], z: [-13, -12], top: WALL_HEIGHT },
  { kind: 'wall', x: [-13, 13], z: [12, 13], top: WALL_HEIGHT },
  { kind: 'wall', x: [-13, -12], z: [-12, 12], top: WALL_HEIGHT },
  { kind: 'wall', x: [12, 13], z: [-12, 12], top: WALL_HEIGHT },

  { kind: 'terrace', x: [-5, 5], z: [-12, -7.5], top: 1.8 },
  { kind: 'stairs', x: [-2.5, 2.5], z: [-7.5, -3.5], top: 1.8, climbs: 'north' },
  { kind: 'ramp', x: [-10, -5], z: [-12, -9], top: 1.8, climbs: 'east' },
  { kind: 'ramp', x: [5, 10], z: [-12, -9], top: 1.8, climbs: 'west' },

  { kind: 'terrace', x: [-2.5, 2.5], z: [6.5, 10], top: 1.08 },
  { kind: 'ramp', x: [-1.5, 1.5], z: [3.5, 6.5], top: 1.08, climbs: 'south' },
  { kind: 'stairs', x: [-5, -2.5], z: [7, 9.5], top: 1.08, climbs: 'east' },
  { kind: 'stairs', x: [2.5, 5], z: [7, 9.5], top: 1.08, climbs: 'west' },

  square('pillar', -3, -4, 1, 1.5),
  square('pillar', 3, -4, 1, 1.5),
  square('pillar', -7.5, 4, 1, 1.5),
  square('pillar', 7.5, 4, 1, 1.5),

  square('crate', -11.3, 6.2, 1.2),
  square('crate', -11.4, 7.4, 0.9),
  square('crate', 11.3, -4, 1.2),
  square('crate', 11.4, -2.8, 0.9),
  square('crate', 8, 11.4, 1),
];

/** Where knights enter, in order of preference. Each faces the middle. */
export const GATES: readonly Vector3[] = [
  [-6, 0],
  [6, 0],
  [0, -8],
  [0, 7.5],
  [-9, -6],
  [9, 8],
  [9, -6],
  [-9, 9],
].map(([x, z]) => new Vector3(x, groundAt(x, z), z));

export function isSlope(piece: Piece): piece is Slope {
  return 'climbs' in piece;
}

export function boundsOf({ x, z, top }: Piece): Box3 {
  return new Box3(new Vector3(x[0], 0, z[0]), new Vector3(x[1], top, z[1]));
}

/** The way that it climbs over the ground, and how far it goes that way and across. */
export function courseOf(slope: Slope): { uphill: Vector3; run: number; width: number } {
  const { axis, sign } = UPHILL[slope.climbs];
  const size = boundsOf(slope).getSize(new Vector3());
  const uphill = new Vector3();
  uphill[axis] = sign;
  return { uphill, run: size[axis], width: axis === 'x' ? size.z : size.x };
}

/** Each tread's middle is on the line that `heightOf` gives. */
export function stepsOf(stairs: Slope): Box3[] {
  const { axis, sign } = UPHILL[stairs.climbs];
  const [foot, head] = sign > 0 ? stairs[axis] : [...stairs[axis]].reverse();
  const count = Math.round(stairs.top / STEP_RISE);
  return Array.from({ length: count }, (_, index) => {
    const ends = [index + 0.5, index + 1.5].map((at) =>
      MathUtils.lerp(foot, head, Math.min(at / count, 1)),
    );
    const step = boundsOf(stairs);
    step.min[axis] = Math.min(...ends);
    step.max[axis] = Math.max(...ends);
    step.max.y = (stairs.top * (index + 1)) / count;
    return step;
  });
}

/** Stairs count as a ramp, so that a root glides up them. `plant` puts the feet on the steps. */
export function heightOf(piece: Piece, x: number, z: number): number {
  if (!isSlope(piece)) return piece.top;
  const { axis, sign } = UPHILL[piece.climbs];
  const share = MathUtils.inverseLerp(...piece[axis], axis === 'x' ? x : z);
  return piece.top * (sign > 0 ? share : 1 - share);
}

/** The height at which a root stands. */
export function groundAt(x: number, z: number): number {
  let ground = 0;
  for (const piece of LEVEL) {
    const isOver = x >= piece.x[0] && x <= piece.x[1] && z >= piece.z[0] && z <= piece.z[1];
    if (isOver) ground = Math.max(ground, heightOf(piece, x, z));
  }
  return ground;
}
