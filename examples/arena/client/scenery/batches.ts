// Gathers shapes that never move into one mesh for each material.
import { type BufferGeometry, Group, type Material, Mesh, Vector3 } from 'three';
import { mergeGeometries } from 'three/addons/utils/BufferGeometryUtils.js';

/** Textures repeat after this many metres. */
const TILE = 4;

/** Lays a texture on each face from the side that it is nearest to, so that neighbours line up. */
export function tiled(shape: BufferGeometry): BufferGeometry {
  const { position, normal, uv } = shape.attributes;
  for (let vertex = 0; vertex < position.count; ++vertex) {
    const { x, y, z } = new Vector3().fromBufferAttribute(position, vertex).divideScalar(TILE);
    if (Math.abs(normal.getY(vertex)) > 0.7) uv.setXY(vertex, x, z);
    else uv.setXY(vertex, Math.abs(normal.getX(vertex)) > 0.7 ? z : x, y);
  }
  return shape;
}

export class Batches {
  readonly #shapes = new Map<Material, BufferGeometry[]>();

  add(material: Material, ...shapes: BufferGeometry[]): void {
    const loose = shapes.map((shape) => (shape.index ? shape.toNonIndexed() : shape));
    this.#shapes.set(material, [...(this.#shapes.get(material) ?? []), ...loose]);
  }

  merge({ hasShadows }: { hasShadows: boolean }): Group {
    const group = new Group();
    for (const [material, shapes] of this.#shapes) {
      const mesh = new Mesh(mergeGeometries(shapes), material);
      mesh.castShadow = mesh.receiveShadow = hasShadows;
      group.add(mesh);
    }
    return group;
  }
}
