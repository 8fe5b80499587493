// What the page adds to each knight that the crowd draws: its colour, name and sword trail.
import type { Avatar, Crowd } from 'posewire/three';
import { Group, Mesh, MeshStandardMaterial, type Object3D, type Vector3 } from 'three';
import { CSS2DObject } from 'three/addons/renderers/CSS2DRenderer.js';
import type { Standing } from '../shared/messages.js';
import { SLASHES, swordOf } from '../shared/plays.js';
import { SLASH } from '../shared/rules.js';
import { colorOf } from './colors.js';
import { make } from './dom.js';
import { healthBar } from './hud.js';
import { Trail } from './trail.js';

const TAG_HEIGHT = 0.68;

function meshesOf(root: Object3D): Mesh[] {
  const meshes: Mesh[] = [];
  root.traverse((object) => object instanceof Mesh && meshes.push(object as Mesh));
  return meshes;
}

/** The copies that a crowd makes of a model take this from it. */
export function castShadows(model: Object3D): void {
  for (const mesh of meshesOf(model)) mesh.castShadow = mesh.receiveShadow = true;
}

class Livery extends Group {
  readonly #cloth = new MeshStandardMaterial({ roughness: 0.85 });
  readonly #tag = new CSS2DObject(make('div', 'tag'));
  readonly #trail = new Trail();
  #standing: Standing | undefined;

  constructor(readonly avatar: Avatar) {
    super();
    for (const mesh of meshesOf(avatar)) {
      if (!Array.isArray(mesh.material) && mesh.material.name === 'Cloth')
        mesh.material = this.#cloth;
    }
    this.#tag.center.set(0.5, 1);
    this.add(this.#tag, this.#trail);
  }

  update(standing: Standing, isOwn: boolean, sword: Avatar | undefined): void {
    if (standing !== this.#standing) this.#show(standing);
    const { character } = this.avatar;
    this.avatar.joint('Head')?.getWorldPosition(this.#tag.position);
    this.#tag.position.y += TAG_HEIGHT;
    this.#tag.visible = !isOwn && standing.phase !== 'down';
    const isCutting = character
      .tracks()
      .some(({ clip, time, playing }) => playing && SLASHES.includes(clip) && isInCut(time));
    this.#trail.update(isCutting ? sword : undefined, character.time);
  }

  dispose(): void {
    this.clear().removeFromParent();
    this.#cloth.dispose();
    this.#trail.dispose();
  }

  #show(standing: Standing): void {
    this.#standing = standing;
    this.#tag.element.replaceChildren(standing.name, healthBar(standing));
    this.#cloth.color.set(colorOf(standing.seat));
  }
}

function isInCut(time: number): boolean {
  return time >= SLASH.cutsFrom && time <= SLASH.cutsTo;
}

export class Knights extends Group {
  standings: Standing[] = [];

  readonly #liveries = new Map<string, Livery>();

  constructor(
    private readonly crowd: Crowd,
    private readonly ownId: string,
  ) {
    super();
  }

  find(id: string): Standing | undefined {
    return this.standings.find((standing) => standing.id === id);
  }

  /** Where the others are standing. */
  get obstacles(): Vector3[] {
    return this.standings
      .filter(({ id, phase }) => id !== this.ownId && phase !== 'down')
      .flatMap(({ id }) => this.crowd.avatar(id)?.position ?? []);
  }

  /** Call it after the crowd's update. */
  update(): void {
    for (const [id, livery] of this.#liveries) {
      if (this.crowd.avatar(id) === livery.avatar) continue;
      livery.dispose();
      this.#liveries.delete(id);
    }
    for (const standing of this.standings) {
      const { id } = standing;
      const avatar = this.crowd.avatar(id);
      if (!avatar) continue;
      const livery = this.#liveries.get(id) ?? new Livery(avatar);
      if (!livery.parent) this.add(livery);
      this.#liveries.set(id, livery);
      livery.update(standing, id === this.ownId, this.crowd.avatar(swordOf(id)));
    }
  }
}
