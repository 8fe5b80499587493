// One knight in the match, whether a player's or a bot's: what it is doing, and what befalls it.
import { PosewireError, type Strike } from 'posewire';
import type { Vector3 } from 'three';
import { groundAt, HALF_WIDTH } from '../shared/level.js';
import { isOnFeet, type Phase, type Standing } from '../shared/messages.js';
import { guard, slash } from '../shared/plays.js';
import * as rules from '../shared/rules.js';
import { standStill, Walker, yawOf } from '../shared/walker.js';
import * as body from './body.js';
import type { Room } from './room.js';
import { strikesOf } from './slash.js';

/** Long enough for a ragdoll to reach the foot of the stairs and settle. */
const DOWN_SECONDS = 2.4;
/** Two requests that left a page at the proper interval can arrive closer together. */
const JITTER_ALLOWANCE = 0.15;
/** How deep in the level a player's root may be drawn, as when it cuts a corner between samples. */
const DEEPEST = 0.6;

export interface KnightListener {
  onChange(): void;
  onStrike(attacker: Knight, strike: Strike): void;
}

export class Knight {
  /** A bot drives this. For a player it follows the root, which the player's page moves. */
  readonly walker = new Walker();
  phase: Phase = 'fighting';
  health = rules.FULL_HEALTH;
  score = 0;
  hasShieldUp = false;

  #slashedAt = -Infinity;
  /** Aborted when the knight's phase changes, which cuts short whatever it was doing. */
  #doing = new AbortController();

  constructor(
    private readonly room: Room,
    private readonly listener: KnightListener,
    readonly who: Pick<Standing, 'id' | 'name' | 'seat'> & { isPlayer: boolean },
    gate: Vector3,
  ) {
    this.walker.position.copy(gate);
    this.walker.yaw = yawOf(gate.clone().negate());
    room.send(...body.spawn(this.id, this.walker, who.isPlayer ? this.id : undefined));
  }

  get id(): string {
    return this.who.id;
  }

  get standing(): Standing {
    const { id, name, seat } = this.who;
    return { id, name, seat, phase: this.phase, health: this.health, score: this.score };
  }

  get isOnFeet(): boolean {
    return isOnFeet(this.phase);
  }

  get isGuarding(): boolean {
    return this.hasShieldUp && this.room.time > this.#slashedAt + rules.SLASH_INTERVAL;
  }

  /** Posewire limits a player's speed, but it knows nothing of walls. */
  followOwner(): void {
    const root = this.room.client.find(this.id)?.root;
    if (!root || !this.isOnFeet) return;
    const { x, y, z } = root.position;
    if (Math.max(Math.abs(x), Math.abs(z)) < HALF_WIDTH && y > groundAt(x, z) - DEEPEST) {
      this.walker.follow(root);
    } else {
      this.room.send({ move: { character: this.id, position: this.walker.position } });
    }
  }

  /** Does nothing if it may not slash yet. A page's prediction then blends out by itself. */
  slash(number: number, shownAt?: number): void {
    const { room, id } = this;
    const readyAt = this.#slashedAt + rules.SLASH_INTERVAL - JITTER_ALLOWANCE;
    if (this.phase !== 'fighting' || room.time < readyAt) return;
    this.#slashedAt = room.time;
    this.#run(async (signal) => {
      const startedAt = await room.apply({ play: slash(id, number) });
      for await (const strike of strikesOf(room, { wielder: id, startedAt, shownAt }, signal)) {
        this.listener.onStrike(this, strike);
      }
    });
  }

  stagger(direction: Vector3): void {
    const { room, id } = this;
    --this.health;
    this.#enter('staggering');
    this.#run(async (signal) => {
      const struckAt = await room.apply(...body.stagger(id, direction));
      await room.until(struckAt + rules.STAGGER_SECONDS, signal);
      room.send(body.recover(id));
      this.#enter('fighting');
    });
  }

  fall(direction: Vector3): void {
    const { room, id: character } = this;
    this.health = 0;
    this.#enter('down');
    this.#run(async (signal) => {
      const fellAt = await room.apply(...body.fall(character, direction));
      await room.until(fellAt + DOWN_SECONDS, signal);
      const lying = await room.client.askSnapshot(character);
      signal.throwIfAborted();
      this.#rise(body.planRise(lying));
    });
  }

  leave(): void {
    this.#doing.abort();
    this.room.send(...body.despawn(this.id));
  }

  #rise({ clip, at }: ReturnType<typeof body.planRise>): void {
    const { room, id: character } = this;
    this.walker.follow(at);
    this.walker.velocity.set(0, 0, 0);
    this.health = rules.FULL_HEALTH;
    this.#enter('rising');
    this.#run(async (signal) => {
      const beganAt = await room.apply(
        { move: { character, position: at.position, rotation: at.rotation } },
        { set: { character, parameters: at.parameters(standStill(at.yaw)) } },
        guard(character, false),
        { play: { character, clip, fade: 0, endFade: 0.2 } },
        body.recover(character),
      );
      // By halfway its feet are under it.
      await room.until(beganAt + rules.RISE_SECONDS / 2, signal);
      room.send(body.plant(character, true));
      await room.until(beganAt + rules.RISE_SECONDS, signal);
      this.#enter('fighting');
    });
  }

  #enter(phase: Phase): void {
    this.#doing.abort();
    this.#doing = new AbortController();
    this.phase = phase;
    this.listener.onChange();
  }

  /** The room reports its own refusals, such as of a sweep for a player who has dropped out. */
  #run(action: (signal: AbortSignal) => Promise<void>): void {
    const { signal } = this.#doing;
    action(signal).catch((error: unknown) => {
      if (!signal.aborted && !(error instanceof PosewireError)) throw error;
    });
  }
}
