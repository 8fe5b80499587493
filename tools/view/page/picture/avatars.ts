// Draws the characters that have meshes, through the SDK's binding for three.js.
import { Box3, Quaternion, Scene, Vector3 } from 'three';
import { Avatar, type Posed } from '../../../../client_sdk/web/src/three/avatar';
import type { Character, Pose } from '../frame';
import { boundsOfSubject } from './bounds';
import { addLighting } from './lighting';
import { isMesh, MeshLibrary } from './mesh_library';
import type { Shape } from './shape';

/** A frame's pose, in the form that the binding takes from the SDK. */
class Puppet implements Posed {
  readonly name;
  readonly rig;
  readonly joints;
  readonly properties;
  readonly root = { position: new Vector3(), rotation: new Quaternion() };
  private local: Pose['local'];

  constructor({ name, shape: { rig } }: Character) {
    this.name = name;
    this.rig = rig.name;
    this.joints = rig.joints.map((joint) => ({
      name: joint.name,
      rest: { translation: new Vector3(...joint.offset) },
    }));
    this.properties = rig.mesh?.properties ?? [];
  }

  /** Skinning is done in floats, so it stands near `origin` and not where the room has it. */
  take({ root, local }: Pose, origin: Vector3): void {
    this.local = local;
    this.root.position.subVectors(root, origin);
    if (local) this.root.rotation.fromArray(local.rotation);
  }

  findJoint(name: string): number {
    return this.joints.findIndex((joint) => joint.name === name);
  }

  localPose(): Float32Array {
    return this.local?.joints ?? new Float32Array();
  }

  propertyValues(): Float32Array {
    return this.local?.properties ?? new Float32Array();
  }
}

export class Avatars {
  readonly scene = new Scene();
  private readonly library: MeshLibrary;
  private readonly avatars = new Map<Character, Avatar<Puppet>>();
  private faults = new Map<Shape, string>();

  constructor(toSun: Vector3, changed: () => void) {
    this.library = new MeshLibrary(changed);
    addLighting(this.scene, toSun);
    this.scene.matrixWorldAutoUpdate = false; // It is drawn twice for each show().
  }

  /** Why some characters are drawn without their meshes. */
  get remarks(): string[] {
    return [...this.faults].map(([{ rig }, cause]) => `No mesh for ${rig.name}: ${cause}`);
  }

  /** Frees what no one in it needs. */
  setCast(cast: readonly Character[]): void {
    const present = new Set(cast);
    for (const [character, avatar] of this.avatars) {
      if (present.has(character)) continue;
      avatar.dispose();
      this.avatars.delete(character);
    }
    const shapes = new Set(cast.map(({ shape }) => shape));
    this.faults = new Map([...this.faults].filter(([shape]) => shapes.has(shape)));
    this.library.prune(new Set([...shapes].map(({ rig }) => rig.mesh?.id ?? '')));
  }

  isLoading({ character: { shape } }: Pose): boolean {
    return shape.rig.mesh !== undefined && this.library.get(shape.rig.mesh.id) === 'loading';
  }

  /** Hides all others, and gives those of them that have a mesh. */
  show(poses: readonly Pose[], origin: Vector3): Set<Pose> {
    for (const avatar of this.avatars.values()) avatar.removeFromParent();
    const shown = new Set<Pose>();
    for (const pose of poses) {
      const avatar = this.pose(pose, origin);
      if (!avatar) continue;
      this.scene.add(avatar);
      shown.add(pose);
    }
    this.scene.updateMatrixWorld();
    return shown;
  }

  /** It skins every vertex, so it is slow. */
  boundsOf(pose: Pose): Box3 | undefined {
    const avatar = this.pose(pose, pose.root);
    if (!avatar) return undefined;
    avatar.updateMatrixWorld(true);
    const pieces: Box3[] = [];
    const vertex = new Vector3();
    avatar.traverseVisible((object) => {
      if (!isMesh(object)) return;
      const piece = new Box3();
      for (let index = 0; index < object.geometry.getAttribute('position').count; ++index) {
        piece.expandByPoint(
          object.getVertexPosition(index, vertex).applyMatrix4(object.matrixWorld),
        );
      }
      pieces.push(piece);
    });
    return boundsOfSubject(pieces).translate(pose.root);
  }

  private pose(pose: Pose, origin: Vector3): Avatar<Puppet> | undefined {
    const avatar = this.avatars.get(pose.character) ?? this.create(pose.character);
    avatar?.character.take(pose, origin);
    avatar?.update();
    return avatar;
  }

  private create(character: Character): Avatar<Puppet> | undefined {
    const { shape } = character;
    if (!shape.rig.mesh || this.faults.has(shape)) return undefined;
    const gltf = this.library.get(shape.rig.mesh.id);
    if (gltf === 'loading') return undefined;
    try {
      if (gltf instanceof Error) throw gltf;
      const avatar = new Avatar(new Puppet(character), gltf);
      this.avatars.set(character, avatar);
      return avatar;
    } catch (error) {
      this.faults.set(shape, error instanceof Error ? error.message : String(error));
      return undefined;
    }
  }
}
