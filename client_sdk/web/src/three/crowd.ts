import { Group } from 'three';
import type { GLTF } from 'three/addons/loaders/GLTFLoader.js';
import type { Character } from '../character.js';
import type { Client } from '../client.js';
import { Faults } from '../errors.js';
import { Avatar } from './avatar.js';

/**
 * The model for each rig, by the rig's name, or a function that chooses one. A character that has
 * none is not drawn, and is asked about again in each frame, so models may load in their own time.
 */
export type Models =
  Readonly<Record<string, GLTF | undefined>> | ((character: Character) => GLTF | undefined);

/** Draws every character in a client's sight. Its children come and go with them. */
export class Crowd extends Group {
  readonly #client: Client;
  readonly #models: Models;
  /** Null for one whose model does not fit it, which is reported only once. */
  readonly #avatars = new Map<Character, Avatar | null>();
  readonly #faults = new Faults();

  constructor(client: Client, models: Models) {
    super();
    this.#client = client;
    this.#models = models;
  }

  avatar(name: string): Avatar | undefined {
    const character = this.#client.find(name);
    return (character && this.#avatars.get(character)) ?? undefined;
  }

  /** Call it in each frame, after the client's own. What it throws, it throws after the rest. */
  update(): void {
    for (const [character, avatar] of this.#avatars) {
      if (this.#client.find(character.name) === character) continue;
      avatar?.dispose();
      this.#avatars.delete(character);
    }
    for (const character of this.#client.characters) {
      if (!this.#avatars.has(character)) this.#faults.guard(() => this.#enter(character));
      this.#avatars.get(character)?.update();
    }
    this.#faults.release();
  }

  /** Removes it, and frees its avatars. */
  dispose(): void {
    for (const avatar of this.#avatars.values()) avatar?.dispose();
    this.#avatars.clear();
    this.removeFromParent();
  }

  #enter(character: Character): void {
    const model = this.#modelOf(character);
    if (!model) return;
    this.#avatars.set(character, null);
    const avatar = new Avatar(character, model);
    this.#avatars.set(character, avatar);
    this.add(avatar);
  }

  #modelOf(character: Character): GLTF | undefined {
    const models = this.#models;
    if (typeof models === 'function') return models(character);
    return Object.hasOwn(models, character.rig) ? models[character.rig] : undefined;
  }
}
