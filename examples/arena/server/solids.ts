// The level as boxes, for ragdolls to tumble over and for feet to be planted on.
import type { SolidBox } from 'posewire';
import { type Box3, Euler, Quaternion, Vector3 } from 'three';
import { boundsOf, courseOf, isSlope, LEVEL, type Slope, stepsOf } from '../shared/level.js';
import { yawOf } from '../shared/walker.js';

function upright(box: Box3): SolidBox {
  return { center: box.getCenter(new Vector3()), size: box.getSize(new Vector3()) };
}

/** A slab thick enough to fill the wedge. The rest of it is in the floor and the terrace. */
function tilted(ramp: Slope): SolidBox {
  const { uphill, run, width } = courseOf(ramp);
  const angles = new Euler(-Math.atan2(ramp.top, run), yawOf(uphill), 0, 'YXZ');
  const rotation = new Quaternion().setFromEuler(angles);
  const sunk = new Vector3(0, -ramp.top / 2, 0).applyQuaternion(rotation);
  const center = boundsOf(ramp).getCenter(new Vector3()).add(sunk);
  return { center, rotation, size: [width, ramp.top, Math.hypot(run, ramp.top)] };
}

export function solids(): SolidBox[] {
  return LEVEL.flatMap((piece) => {
    if (!isSlope(piece)) return upright(boundsOf(piece));
    return piece.kind === 'stairs' ? stepsOf(piece).map(upright) : tilted(piece);
  });
}
