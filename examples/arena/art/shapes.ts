// The few shapes that the models are made of.
import { type BufferGeometry, LatheGeometry, SphereGeometry, Vector2, type Vector3 } from 'three';
import { RoundedBoxGeometry } from 'three/addons/geometries/RoundedBoxGeometry.js';
import { toCreasedNormals } from 'three/addons/utils/BufferGeometryUtils.js';

/** The page dyes `Cloth` in each player's colour. */
export const MATERIALS = {
  Steel: { color: 0xc4ccd6, metallic: 0.75, roughness: 0.36 },
  // Less of a mirror, or its flat faces would show only the ground.
  Blade: { color: 0xe4ebf5, metallic: 0.35, roughness: 0.3 },
  Gold: { color: 0xf0b840, metallic: 0.75, roughness: 0.36 },
  Mail: { color: 0x3d4452, metallic: 0.3, roughness: 0.65 },
  Leather: { color: 0x6b4028, metallic: 0, roughness: 0.75 },
  Cloth: { color: 0xc8372d, metallic: 0, roughness: 0.85 },
  Shadow: { color: 0x0b0c10, metallic: 0, roughness: 1 },
};

/** Binds a vertex to a joint, and by `share` to a second. */
export type Binding = (vertex: Vector3) => { joint: string; second: string; share: number };

export interface Part {
  material: keyof typeof MATERIALS;
  shape: BufferGeometry;
  /** In a skinned mesh: the joint that it is fixed to, or how it bends. */
  on?: string | Binding;
}

export function part(material: Part['material'], shape: BufferGeometry, on?: Part['on']): Part {
  return { material, shape, on };
}

/** Faces that meet at a sharper angle show an edge. */
const CREASE = 0.75;

/** Turns an outline of `[height, radius]`, bottom first, about Y. An `arc` faces the front. */
export function turned(
  outline: readonly (readonly [number, number])[],
  sides = 14,
  arc = 2 * Math.PI,
): BufferGeometry {
  const points = outline.map(([height, radius]) => new Vector2(radius, height));
  return toCreasedNormals(
    new LatheGeometry(points, sides, arc < 2 * Math.PI ? -arc / 2 : 0, arc),
    CREASE,
  );
}

/** A raised band about Y. */
export function band(height: number, radius: number, width: number, sides = 14): BufferGeometry {
  const [low, high, inner] = [height - width / 2, height + width / 2, radius - 0.03];
  // prettier-ignore
  return turned([[low, inner], [low, radius], [high, radius], [high, inner]], sides);
}

export function ball(x: number, y = x, z = x): BufferGeometry {
  return new SphereGeometry(1, 10, 6).scale(x, y, z);
}

export function block(x: number, y: number, z: number, bevel: number): BufferGeometry {
  return new RoundedBoxGeometry(x, y, z, 1, bevel);
}
