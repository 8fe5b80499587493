// Who is in the arena, and what comes of their blows.
import type { Command, FeedEvent, Strike } from 'posewire';
import type { Vector3 } from 'three';
import { GATES } from '../shared/level.js';
import { type News, Refusal } from '../shared/messages.js';
import { GUARD } from '../shared/plays.js';
import { outcomeOf } from './blows.js';
import { plant } from './body.js';
import { Bot } from './bot.js';
import { Knight, type KnightListener } from './knight.js';
import type { Room } from './room.js';
import { solids } from './solids.js';

export const SEATS = 12;
/** How fast each outcome sends its victim backward. */
const SHOVE_SPEEDS = { blocked: 3, staggered: 5, felled: 0 };
/** A gate is free if nobody is nearer to it than this. */
const ELBOW_ROOM = 4;

export class Match implements KnightListener {
  readonly #knights = new Map<string, Knight>();
  readonly #bots: Bot[] = [];

  constructor(
    private readonly room: Room,
    private readonly tell: (news: News) => void,
  ) {
    room.send({ solid: { name: 'level', boxes: solids() } });
    room.onTick = (seconds) => this.#tick(seconds);
    room.client.on('feed', (event) => this.#hear(event));
  }

  get standings(): News {
    const standings = [...this.#knights.values()].map((knight) => knight.standing);
    return { type: 'standings', time: this.room.time, standings };
  }

  find(id: string): Knight | undefined {
    return this.#knights.get(id);
  }

  /** `id` is the name of the player's viewer. */
  addPlayer(id: string, name: string): void {
    if (this.#knights.has(id)) throw new Refusal('You have joined already.');
    this.#add(id, name, true);
  }

  addBot(): void {
    const number = this.#bots.length + 1;
    this.#bots.push(new Bot(this.#add(`bot-${number}`, `Bot ${number}`, false)));
  }

  /** Whether or not it has joined. */
  removePlayer(id: string): void {
    this.room.send({ kick: { viewer: id, reason: 'it has left the game' } });
    this.#knights.get(id)?.leave();
    if (this.#knights.delete(id)) this.onChange();
  }

  onChange(): void {
    this.tell(this.standings);
  }

  onStrike(attacker: Knight, { character, position }: Strike): void {
    // A sweep strikes swords too.
    const victim = this.#knights.get(character);
    if (!victim) return;
    const { phase, health, isGuarding, walker } = victim;
    const away = walker.position.clone().sub(attacker.walker.position).setY(0).normalize();
    const outcome = outcomeOf(
      { phase, health, isGuarding, yaw: walker.yaw },
      away.clone().negate(),
    );
    if (!outcome) return;

    const shove = away.clone().multiplyScalar(SHOVE_SPEEDS[outcome]);
    const names = { attacker: attacker.id, victim: victim.id };
    this.tell({ type: 'blow', time: this.room.time, ...names, outcome, position, shove });
    walker.shove(shove);
    if (outcome === 'staggered') victim.stagger(away);
    if (outcome === 'felled') {
      ++attacker.score;
      victim.fall(away);
    }
  }

  #add(id: string, name: string, isPlayer: boolean): Knight {
    const taken = [...this.#knights.values()].map(({ who }) => who.seat);
    const seat = [...Array(SEATS).keys()].find((each) => !taken.includes(each));
    if (seat === undefined) throw new Refusal(`The arena is full: it has ${SEATS} knights.`);
    const knight = new Knight(
      this.room,
      this,
      { id, name: this.#unique(name), seat, isPlayer },
      this.#freeGate(),
    );
    this.#knights.set(id, knight);
    this.onChange();
    return knight;
  }

  #unique(wanted: string): string {
    const taken = new Set([...this.#knights.values()].map(({ who }) => who.name));
    let name = wanted;
    for (let number = 2; taken.has(name); ++number) name = `${wanted} ${number}`;
    return name;
  }

  /** The first that is free, or else the least crowded. */
  #freeGate(): Vector3 {
    const places = [...this.#knights.values()].map(({ walker }) => walker.position);
    const space = (gate: Vector3) =>
      Math.min(ELBOW_ROOM, ...places.map((at) => at.distanceTo(gate)));
    return GATES.reduce((best, gate) => (space(gate) > space(best) ? gate : best));
  }

  #tick(seconds: number): Command[] {
    const knights = [...this.#knights.values()];
    for (const knight of knights) if (knight.who.isPlayer) knight.followOwner();
    return this.#bots.flatMap((bot) => {
      const rivals = knights.filter((knight) => knight.isOnFeet && knight !== bot.knight);
      // Bots do not gang up: a blow from behind is too easy.
      const quarry = rivals.filter(
        (rival) => !this.#bots.some((b) => b !== bot && b.foe === rival),
      );
      return bot.step(seconds, rivals, quarry);
    });
  }

  /** Players raise their shields and jump without asking. The feed is how the game finds out. */
  #hear({ kind, character, track, name }: FeedEvent): void {
    const knight = this.#knights.get(character);
    if (!knight) return;
    if (track === GUARD && (kind === 'played' || kind === 'stopped')) {
      knight.hasShieldUp = kind === 'played';
    }
    if (kind === 'state' && knight.isOnFeet) this.room.send(plant(character, name !== 'Air'));
  }
}
