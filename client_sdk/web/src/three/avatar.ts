import { Group, type Object3D, Vector3 } from 'three';
import type { GLTF } from 'three/addons/loaders/GLTFLoader.js';
import type { Character } from '../character.js';
import { PosewireError } from '../errors.js';
import { JOINT_STRIDE, type Quat, type Vec3 } from '../geometry.js';
import { ModelCopy } from './model_copy.js';
import { nodesOf } from './names.js';
import { type Setter, settersOf } from './properties.js';

/** Rest poses that differ by less than this share are taken to be in one unit. */
const SAME_UNIT = 1e-3;

/** What an avatar reads of a `Character`. A pose from elsewhere can be drawn through it too. */
export interface Posed extends Pick<
  Character,
  'name' | 'rig' | 'properties' | 'findJoint' | 'localPose' | 'propertyValues'
> {
  readonly joints: readonly { name: string; rest: { translation: Vec3 } }[];
  readonly root: { position: Vec3; rotation: Quat };
}

/**
 * Draws one character with its own copy of a glTF's scene. Its position and rotation are the
 * character's root, so add it to a scene, or to an object that stands for the room.
 */
export class Avatar<Subject extends Posed = Character> extends Group {
  readonly #model: ModelCopy;
  /** One for each joint, where the model has it. */
  readonly #bones: (Object3D | undefined)[];
  readonly #setters: Setter[][];
  /** The model's units in a metre, which is 1 unless the server loaded the file with a `scale`. */
  readonly #units: number;

  /** It throws if the model has none of the character's joints. `gltf` is not changed. */
  constructor(
    readonly character: Subject,
    gltf: GLTF,
  ) {
    super();
    const { joints, properties, name, rig } = character;
    const model = (this.#model = new ModelCopy(gltf));
    const nodes = nodesOf(model.json, joints);
    this.#bones = nodes.map((node) => model.nodes.get(node ?? -1));
    if (!this.#bones.some(Boolean)) {
      const cause = `the model has none of the joints of rig '${rig}', such as '${joints[0].name}'`;
      throw new PosewireError('not_found', cause);
    }
    // A prop is the target of a property, and yet no joint.
    const named = nodesOf(
      model.json,
      properties.map(({ target }) => ({ name: target })),
    );
    this.#setters = properties.map((property, index) =>
      settersOf(model, property, nodes[character.findJoint(property.target)] ?? named[index]),
    );
    this.#units = this.#measureUnits();
    model.scene.scale.divideScalar(this.#units);
    this.name = name;
    this.add(model.scene);
  }

  /** The object that a joint drives, to which you can add a sword or a camera. */
  joint(name: string): Object3D | undefined {
    return this.#bones[this.character.findJoint(name)];
  }

  /** Shows the character's root, pose, morphs, visibility and materials as of the last update. */
  update(): void {
    const { character } = this;
    const { position, rotation } = character.root;
    this.position.copy(position);
    this.quaternion.copy(rotation);

    const pose = character.localPose();
    this.#bones.forEach((bone, joint) => {
      const at = JOINT_STRIDE * joint;
      bone?.position.fromArray(pose, at).multiplyScalar(this.#units);
      bone?.quaternion.fromArray(pose, at + 3);
      bone?.scale.fromArray(pose, at + 7);
    });

    if (this.#setters.length === 0) return;
    character.propertyValues().forEach((value, property) => {
      for (const set of this.#setters[property]) set(value);
    });
  }

  /** Removes it, and frees what it does not share with the glTF. */
  dispose(): void {
    this.removeFromParent();
    this.#model.dispose();
  }

  #measureUnits(): number {
    let [inModel, inRig] = [0, 0];
    this.#bones.forEach((bone, joint) => {
      if (!bone) return;
      inModel += bone.position.length();
      inRig += new Vector3().copy(this.character.joints[joint].rest.translation).length();
    });
    const ratio = inModel / inRig;
    return ratio > 0 && Number.isFinite(ratio) && Math.abs(ratio - 1) > SAME_UNIT ? ratio : 1;
  }
}
