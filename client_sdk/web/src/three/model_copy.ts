import { type Material, Mesh, type Object3D, SkinnedMesh } from 'three';
import type { GLTF } from 'three/addons/loaders/GLTFLoader.js';
import { clone } from 'three/addons/utils/SkeletonUtils.js';
import type { GltfJson } from './names.js';

function isMesh(object: Object3D): object is Mesh {
  return object instanceof Mesh;
}

function flatten(root: Object3D): Object3D[] {
  const objects: Object3D[] = [];
  root.traverse((object) => objects.push(object));
  return objects;
}

/** A glTF's scene with a skeleton of its own. It shares geometry, textures and most materials. */
export class ModelCopy {
  readonly scene: Object3D;
  readonly json: GltfJson;
  /** By their index in the file. */
  readonly nodes = new Map<number, Object3D>();

  private readonly meshes: Mesh[];
  private readonly materialIndices = new Map<Mesh, number | undefined>();
  private readonly ownMaterials = new Set<Material>();

  constructor({ scene, parser }: GLTF) {
    this.scene = clone(scene);
    this.json = parser.json as GltfJson;
    const copies = flatten(this.scene);
    this.meshes = copies.filter(isMesh);
    flatten(scene).forEach((original, at) => {
      const copy = copies[at];
      const node = parser.associations.get(original)?.nodes;
      if (node !== undefined) this.nodes.set(node, copy);
      if (isMesh(copy) && !Array.isArray(copy.material)) {
        this.materialIndices.set(copy, parser.associations.get(copy.material)?.materials);
      }
      // three.js would cull it by the bounds of the first pose that it drew.
      if (copy instanceof SkinnedMesh) copy.frustumCulled = false;
    });
  }

  /** A node's own meshes. The loader makes one for each primitive, and puts several in a group. */
  meshesOf(node: Object3D): Mesh[] {
    const nodes = new Set(this.nodes.values());
    const below = (object: Object3D): Object3D[] => [
      object,
      ...object.children.filter((child) => !nodes.has(child)).flatMap(below),
    ];
    return below(node).filter(isMesh);
  }

  meshesWith(material: number): Mesh[] {
    return this.meshes.filter((mesh) => this.materialIndices.get(mesh) === material);
  }

  /** The mesh's material, copied first so that changing it leaves other characters alone. */
  ownMaterial(mesh: Mesh): Material | undefined {
    if (Array.isArray(mesh.material)) return undefined;
    if (!this.ownMaterials.has(mesh.material)) {
      mesh.material = mesh.material.clone();
      this.ownMaterials.add(mesh.material);
    }
    return mesh.material;
  }

  dispose(): void {
    for (const material of this.ownMaterials) material.dispose();
    for (const mesh of this.meshes) if (mesh instanceof SkinnedMesh) mesh.skeleton.dispose();
  }
}
