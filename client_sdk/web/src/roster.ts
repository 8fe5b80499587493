import { pw_character } from './abi.js';
import { Character } from './character.js';
import type { Session } from './session.js';

/** Keeps one `Character` for each of the SDK's handles, for as long as that is good. */
export class Roster {
  characters: readonly Character[] = [];
  byName = new Map<string, Character>();
  private generations: readonly number[] = [];

  constructor(private readonly session: Session) {}

  clear(): void {
    this.characters = this.generations = [];
    this.byName.clear();
  }

  /** Call it whenever the SDK's own list may have changed. */
  refresh(): void {
    const { module, client } = this.session;
    const handles = module.list(pw_character, (out, most, count) =>
      module.c.pw_client_get_characters(client, out, most, count),
    );
    const { generations } = this;
    const isSame = (handle: { generation: number }, at: number) =>
      handle.generation === generations[at];
    if (handles.length === generations.length && handles.every(isSame)) return;

    // No two stays have the same generation.
    const known = new Map(generations.map((generation, at) => [generation, this.characters[at]]));
    this.characters = handles.map(
      (handle) => known.get(handle.generation) ?? new Character(this.session, handle),
    );
    this.generations = handles.map(({ generation }) => generation);
    this.byName = new Map(this.characters.map((character) => [character.name, character]));
  }
}
