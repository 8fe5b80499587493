// A page without the picture: the game's socket, a client of the room, and the page's own `Player`.
import { once } from 'node:events';
import { type Character, Client, JOINT_STRIDE } from 'posewire';
import { Vector3 } from 'three';
import WebSocket from 'ws';
import type { Input } from '../../../examples/arena/client/controls.js';
import { Player } from '../../../examples/arena/client/player.js';
import type { Blow, Notice, Request, Standing } from '../../../examples/arena/shared/messages.js';
import { standStill, yawOf } from '../../../examples/arena/shared/walker.js';
import { type Arena, until } from './harness.js';

const FRAME_MS = 16;

/** Only the game's socket. */
export class Caller {
  readonly notices: Notice[] = [];
  readonly socket: WebSocket;

  constructor(arena: Arena, origin?: string) {
    this.socket = new WebSocket(new URL('game', arena.url.replace('http', 'ws')), { origin });
    this.socket.on('message', (data: Buffer) =>
      this.notices.push(JSON.parse(data.toString()) as Notice),
    );
    arena.defer(() => this.socket.terminate());
  }

  static async open(arena: Arena): Promise<Caller> {
    const caller = new Caller(arena);
    await once(caller.socket, 'open');
    return caller;
  }

  all<Type extends Notice['type']>(type: Type) {
    return this.notices.filter((each): each is Notice & { type: Type } => each.type === type);
  }

  get standings(): Standing[] {
    return this.all('standings').at(-1)?.standings ?? [];
  }

  get blows(): Blow[] {
    return this.all('blow');
  }

  /** Those that a knight has been through, with commas between. */
  phasesOf(knight: string): string {
    const phases = this.all('standings').map(
      ({ standings }) => standings.find(({ id }) => id === knight)?.phase,
    );
    return phases.filter((phase, at) => phase !== phases[at - 1]).join();
  }

  ask(request: Request): void {
    this.socket.send(JSON.stringify(request));
  }
}

export class Visitor {
  /** Gives each frame's input. With none, the knight is left alone. */
  drive: (() => Partial<Input>) | undefined;
  readonly player: Player;
  #roundTrip = 0;

  private constructor(
    readonly game: Caller,
    readonly client: Client,
    readonly id: string,
  ) {
    this.player = new Player(client, id, (request) => {
      setTimeout(() => game.ask(request), (1000 * this.#roundTrip) / 2);
    });
  }

  static async join(arena: Arena, name: string): Promise<Visitor> {
    const game = await Caller.open(arena);
    game.ask({ type: 'ticket' });
    const { id, token, port } = await until('a ticket has come', () => game.all('ticket').at(0));
    const client = await Client.connect({ url: `ws://127.0.0.1:${port}`, token, mode: 'hybrid' });
    const visitor = new Visitor(game, client, id);
    const frames = setInterval(() => visitor.#frame(), FRAME_MS);
    arena.defer(() => {
      clearInterval(frames);
      client.close();
    });
    game.ask({ type: 'join', name });
    await until(`${name} has a knight`, () => client.find(id));
    return visitor;
  }

  get standing(): Standing | undefined {
    return this.game.standings.find(({ id }) => id === this.id);
  }

  addRoundTrip(roundTrip: number): void {
    this.#roundTrip = roundTrip;
    this.client.simulateLink({ roundTrip });
  }

  sees({ id }: Visitor): Promise<Character> {
    return until(`${id} is in sight`, () => this.client.find(id));
  }

  /** Where it draws that knight's root, or one of its joints. */
  placeOf({ id }: Visitor, joint?: string): Vector3 {
    const character = this.client.find(id);
    if (!character) throw new Error(`${id} is not in sight`);
    if (!joint) return new Vector3().copy(character.root.position);
    return new Vector3().fromArray(
      character.worldPose(),
      JOINT_STRIDE * character.findJoint(joint),
    );
  }

  stickTo(place: Vector3): Vector3 {
    return place.clone().sub(this.placeOf(this)).clampLength(0, 1);
  }

  /** The input that faces a knight, and closes to within a sword's length of it. */
  approach(foe: Visitor): Partial<Input> & { isNear: boolean } {
    const offset = this.placeOf(foe).sub(this.placeOf(this));
    const isNear = offset.length() < 1.6;
    return { yaw: yawOf(offset), stick: offset.setLength(isNear ? 0 : 0.6), isNear };
  }

  /** Runs until the room's clock, as this visitor shows it, has gone on by so much. */
  async watch(seconds: number): Promise<void> {
    const goal = this.client.time + seconds;
    await until(`${seconds} s have been shown`, () => this.client.time >= goal);
  }

  #frame(): void {
    const { client, player } = this;
    const input = this.drive && {
      ...standStill(player.walker.yaw),
      slashes: false,
      ...this.drive(),
    };
    player.phase = this.standing?.phase ?? 'fighting';
    if (input) player.act(input);
    client.update();
    if (input) player.move(input, FRAME_MS / 1000, []);
  }
}
