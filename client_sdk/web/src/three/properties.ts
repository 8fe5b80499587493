// What each of a rig's properties does to a model.
import type { Mesh, MeshStandardMaterial } from 'three';
import type { Property } from '../character.js';
import type { ModelCopy } from './model_copy.js';
import { materialOf, morphOf } from './names.js';

export type Setter = (value: number) => void;

/** An unlit material lacks some of these. */
type Surface = Partial<
  Pick<
    MeshStandardMaterial,
    'color' | 'opacity' | 'emissive' | 'emissiveIntensity' | 'roughness' | 'metalness'
  >
>;

const WEIGHTS = 'weights.';

function setEmissive(surface: Surface, part: 'r' | 'g' | 'b', value: number): void {
  if (!surface.emissive) return;
  surface.emissive[part] = value;
  surface.emissiveIntensity = 1; // The value includes it.
}

const SURFACE_SETTERS = new Map<string, (surface: Surface, value: number) => unknown>([
  ['material.baseColor.r', ({ color }, value) => color && (color.r = value)],
  ['material.baseColor.g', ({ color }, value) => color && (color.g = value)],
  ['material.baseColor.b', ({ color }, value) => color && (color.b = value)],
  ['material.baseColor.a', (surface, value) => (surface.opacity = value)],
  ['material.emissive.r', (surface, value) => setEmissive(surface, 'r', value)],
  ['material.emissive.g', (surface, value) => setEmissive(surface, 'g', value)],
  ['material.emissive.b', (surface, value) => setEmissive(surface, 'b', value)],
  ['material.roughness', (surface, value) => (surface.roughness = value)],
  ['material.metallic', (surface, value) => (surface.metalness = value)],
]);

function morphSetters(meshes: Mesh[], morph: number | undefined): Setter[] {
  return meshes.flatMap(({ morphTargetInfluences: weights }) =>
    weights && morph !== undefined && morph < weights.length
      ? [(value: number) => (weights[morph] = value)]
      : [],
  );
}

/** None, if the model has nothing that the property names. `node` is its target's, for a joint. */
export function settersOf(model: ModelCopy, { target, name }: Property, node = -1): Setter[] {
  const object = model.nodes.get(node);
  const setSurface = SURFACE_SETTERS.get(name);
  if (setSurface) {
    const material = materialOf(model.json, target);
    const ofJoint = object ? model.meshesOf(object) : [];
    return (material === undefined ? ofJoint : model.meshesWith(material)).flatMap((mesh) => {
      const surface = model.ownMaterial(mesh);
      return surface ? [(value: number) => setSurface(surface, value)] : [];
    });
  }
  if (!object) return [];
  if (name === 'visible') return [(value) => (object.visible = value >= 0.5)];
  if (!name.startsWith(WEIGHTS)) return [];
  return morphSetters(
    model.meshesOf(object),
    morphOf(model.json, node, name.slice(WEIGHTS.length)),
  );
}
