// The unit shapes that solids are copies of.
import {
  BoxGeometry,
  type BufferGeometry,
  LatheGeometry,
  SphereGeometry,
  Vector2,
  Vector3,
} from 'three';
import type { Kind } from './batch';

function bone(): BufferGeometry {
  const outline = [new Vector2(0, -0.5), new Vector2(0.62, -0.3), new Vector2(0.12, 0.5)];
  const geometry = new LatheGeometry(outline, 4, Math.PI / 4).toNonIndexed();
  geometry.computeVertexNormals();
  return geometry;
}

/** Each vertex is at a corner, and its normal leads out to the rounding, which the shader adds. */
function roundedBox(): BufferGeometry {
  const strips = 7; // The middle one is flat.
  const geometry = new BoxGeometry(strips, strips, strips, strips, strips, strips);
  const [positions, normals] = ['position', 'normal'].map((name) => geometry.getAttribute(name));
  for (let index = 0; index < positions.count; ++index) {
    const place = new Vector3().fromBufferAttribute(positions, index);
    const corner = new Vector3(...[...place].map((value) => Math.sign(value) / 2));
    const normal = place.sub(corner).normalize();
    positions.setXYZ(index, corner.x, corner.y, corner.z);
    normals.setXYZ(index, normal.x, normal.y, normal.z);
  }
  return geometry;
}

export const GEOMETRIES: Record<Kind, () => BufferGeometry> = {
  box: () => new BoxGeometry(),
  round: roundedBox,
  bone,
  ball: () => new SphereGeometry(0.5, 12, 8),
};
