// Writes parts, the skeleton and clips as a binary glTF.
import { type Accessor, Document, type Node, NodeIO, type TypedArray } from '@gltf-transform/core';
import { BufferAttribute, type BufferGeometry, Color, Matrix4, Vector3 } from 'three';
import { mergeGeometries, mergeVertices } from 'three/addons/utils/BufferGeometryUtils.js';
import type { Clip } from './clip.js';
import { solve } from './pose.js';
import { MATERIALS, type Part } from './shapes.js';
import { indexOf, offsetOf, SKELETON } from './skeleton.js';

/** Weights are stored as bytes. */
const WHOLE_WEIGHT = 255;

/** A part's triangles, with glTF's attributes for skinning if it has a joint. */
function geometryOf({ shape, on }: Part): BufferGeometry {
  const geometry = mergeVertices(shape.deleteAttribute('uv'));
  if (!on) return geometry;
  const positions = geometry.getAttribute('position');
  const joints = new Uint8Array(4 * positions.count);
  const weights = new Uint8Array(4 * positions.count);
  for (let vertex = 0; vertex < positions.count; ++vertex) {
    const { joint, second, share } =
      typeof on === 'string'
        ? { joint: on, second: on, share: 0 }
        : on(new Vector3().fromBufferAttribute(positions, vertex));
    const weight = Math.round(share * WHOLE_WEIGHT);
    // glTF wants joint 0 wherever the weight is 0.
    joints.set([weight < WHOLE_WEIGHT ? indexOf(joint) : 0, weight && indexOf(second)], 4 * vertex);
    weights.set([WHOLE_WEIGHT - weight, weight], 4 * vertex);
  }
  return geometry
    .setAttribute('joints_0', new BufferAttribute(joints, 4))
    .setAttribute('weights_0', new BufferAttribute(weights, 4, true));
}

export class Gltf {
  readonly #document = new Document();
  readonly #buffer = this.#document.createBuffer();
  readonly #scene = this.#document.createScene();
  #joints: Node[] = [];

  constructor() {
    this.#document.getRoot().setDefaultScene(this.#scene);
  }

  /** The meshes that are added after it are skinned. */
  addSkeleton(): this {
    const skin = this.#document.createSkin();
    this.#joints = SKELETON.map(({ name }) =>
      this.#document.createNode(name).setTranslation(offsetOf(name).toArray()),
    );
    SKELETON.forEach(({ parent }, index) => {
      (parent ? this.#joints[indexOf(parent)] : this.#scene).addChild(this.#joints[index]);
      skin.addJoint(this.#joints[index]);
    });
    const binds = SKELETON.flatMap(({ place }) =>
      new Matrix4().makeTranslation(new Vector3(...place).negate()).toArray(),
    );
    skin.setInverseBindMatrices(this.#accessor(new Float32Array(binds), 16));
    return this;
  }

  /** With one primitive for each material. */
  addMesh(name: string, parts: Part[]): this {
    const mesh = this.#document.createMesh(name);
    for (const material of new Set(parts.map((part) => part.material))) {
      const { attributes, index } = mergeGeometries(
        parts.filter((part) => part.material === material).map(geometryOf),
      );
      const primitive = this.#document.createPrimitive().setMaterial(this.#material(material));
      for (const [semantic, { array, itemSize, normalized }] of Object.entries(attributes)) {
        const accessor = this.#accessor(array as TypedArray, itemSize).setNormalized(normalized);
        primitive.setAttribute(semantic.toUpperCase(), accessor);
      }
      mesh.addPrimitive(primitive.setIndices(this.#accessor(index?.array as TypedArray, 1)));
    }
    const skin = this.#document.getRoot().listSkins().at(0) ?? null;
    this.#scene.addChild(this.#document.createNode(name).setMesh(mesh).setSkin(skin));
    return this;
  }

  addClip({ name, seconds, poseAt, joints, markers, framesPerSecond = 30 }: Clip): this {
    const last = Math.round(seconds * framesPerSecond);
    const times = Array.from({ length: last + 1 }, (_, frame) => (seconds * frame) / last);
    const poses = times.map(poseAt);
    const frames = poses.map(solve);

    const animation = this.#document.createAnimation(name).setExtras({ markers });
    const input = this.#accessor(new Float32Array(times), 1);
    const key = (
      joint: number,
      path: 'translation' | 'rotation',
      values: (readonly number[])[],
    ) => {
      const output = this.#accessor(new Float32Array(values.flat()), values[0].length);
      const sampler = this.#document.createAnimationSampler().setInput(input).setOutput(output);
      const channel = this.#document.createAnimationChannel().setSampler(sampler);
      channel.setTargetNode(this.#joints[joint]).setTargetPath(path);
      animation.addSampler(sampler).addChannel(channel);
    };
    for (const joint of joints?.map(indexOf) ?? SKELETON.keys()) {
      const rotations = frames.map((frame) => frame[joint].toArray());
      key(joint, 'rotation', rotations);
    }
    const travel = poses.map(({ hips }) => hips);
    if (!joints) key(indexOf('Hips'), 'translation', travel);
    return this;
  }

  write(): Promise<Uint8Array> {
    return new NodeIO().writeBinary(this.#document);
  }

  #accessor(array: TypedArray, size: number): Accessor {
    const type = size === 1 ? 'SCALAR' : size === 3 ? 'VEC3' : size === 4 ? 'VEC4' : 'MAT4';
    return this.#document.createAccessor('', this.#buffer).setType(type).setArray(array);
  }

  #material(name: Part['material']) {
    const { color, metallic, roughness } = MATERIALS[name];
    const { r, g, b } = new Color(color);
    const made = this.#document.getRoot().listMaterials();
    return (
      made.find((material) => material.getName() === name) ??
      this.#document
        .createMaterial(name)
        .setBaseColorFactor([r, g, b, 1])
        .setMetallicFactor(metallic)
        .setRoughnessFactor(roughness)
    );
  }
}
