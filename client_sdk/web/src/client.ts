import * as abi from './abi.js';
import { type Batch, encodeBatch } from './batch.js';
import type { Character } from './character.js';
import * as layouts from './command_layouts.js';
import type { Command, JointPose, Play } from './commands.js';
import * as encode from './encode.js';
import { Faults, PosewireError } from './errors.js';
import type { QuatLike, Vec3Like } from './geometry.js';
import { type LinkConditions, LinkSimulator } from './link_simulator.js';
import { Listeners } from './listeners.js';
import { ID, Module } from './module.js';
import type { CharacterEvent, FeedEvent, Reply } from './news.js';
import { errorOf, readEvents, readFeed, readReplies } from './news.js';
import { type ClientOptions, encodeOptions, type Mode, modeOf, type Quality } from './options.js';
import { Promises } from './promises.js';
import { type ClipListing, readAnswers, type Rewind, type Snapshot } from './queries.js';
import { Roster } from './roster.js';
import { Session } from './session.js';
import { tokenBytes, TokenSource } from './tokens.js';
import { type Transport, WebSocketTransport } from './transport.js';

export type ConnectionState = keyof typeof abi.pw_state;

/** What `Client.on` can listen to, and what each listener is given. */
export interface Topics {
  /** Each event of a character in sight, once and in order, as the display reaches it. */
  event: CharacterEvent;
  /** After `followFeed`, each event of the whole room as soon as it arrives. */
  feed: FeedEvent;
  /** The server's answer to each command. */
  reply: Reply;
  /** The connection's new state. */
  state: ConnectionState;
}

/** Times are in seconds, and totals are of the present connection. */
export interface Stats {
  roundTrip: number;
  /** The share of recent packets from the server that went missing. */
  loss: number;
  /** From a tick on the server to its display; an estimate. */
  delay: number;
  /** The share of characters that were starved, over about the last second. */
  starved: number;
  bytesReceived: number;
  bytesSent: number;
  posesReceived: number;
  packetsRejected: number;
  /** How many this client has made; it rises on a reconnect. */
  connections: number;
}

/**
 * A connection to a room. Nothing happens except in `update`, which also calls the listeners and
 * settles the promises. If a callback throws, `update` finishes its work and then throws the same.
 */
export class Client {
  readonly #session: Session;
  readonly #transport: Transport;
  readonly #faults = new Faults();
  readonly #listeners = new Listeners<Topics>(['event', 'feed', 'reply', 'state'], this.#faults);
  readonly #requests = new Promises<Reply>();
  readonly #queries = new Promises<ClipListing[] | Snapshot>();
  readonly #roster: Roster;
  readonly #outgoing: Uint8Array<ArrayBuffer>[] = [];
  #simulator: LinkSimulator | undefined;
  #info: ReturnType<typeof abi.pw_client_info.read>;
  /** Inside `update` or `close`, so a callback is running. */
  #isBusy = false;
  #wantsClose = false;

  /** Loads the module if need be, and starts connecting. `update` carries that on. */
  static async connect(options: ClientOptions): Promise<Client> {
    const { url, transport } = encode.objectOf(options, 'the options');
    if ((url === undefined) === (transport === undefined)) {
      throw new TypeError('the options must have either a url or a transport');
    }
    return new Client(await Module.create(), options);
  }

  private constructor(module: Module, options: ClientOptions) {
    const { c, memory } = module;
    const token = tokenBytes(module, options.token);
    const address = module.struct({ size: 4, read: (_, at) => memory.uint32(at) }, (out) =>
      c.pw_client_create(
        memory.copyBytes(token),
        token.length,
        encodeOptions(module, options),
        out,
      ),
    );
    this.#session = new Session(module, address);
    this.#roster = new Roster(this.#session);
    this.#info = this.#readInfo();
    this.#transport =
      options.transport ?? new WebSocketTransport(options.url, (bytes) => this.receive(bytes));

    const tokens = options.freshToken && new TokenSource(options.freshToken, module, this.#faults);
    module.host = {
      send: (datagram) => this.#outgoing.push(datagram),
      freshToken: () => {
        const fresh = tokens?.take();
        if (!fresh) return undefined;
        this.#simulator?.clear();
        this.#faults.guard(() => this.#socket?.restart(fresh.url));
        return fresh.token;
      },
    };
  }

  get state(): ConnectionState {
    return this.#info.state;
  }

  /** Why the connection ended, or why the last one did if it is reconnecting. */
  get closeReason(): PosewireError | undefined {
    const { closeCode, closeReason } = this.#info;
    const failure = this.#socket?.failure;
    return errorOf(closeCode, failure ? `${closeReason} (${failure})` : closeReason);
  }

  /** The room time on display, in seconds. Give it to a ray to test against this frame. */
  get time(): number {
    return this.#info.time;
  }

  /** The latest that the server is known to have reached. */
  get newestTick(): number {
    return this.#info.newestTick;
  }

  /** 0 until connected. */
  get tickRate(): number {
    return this.#info.tickRate;
  }

  /** Those in sight. It is the same array until one enters or leaves. */
  get characters(): readonly Character[] {
    return this.#roster.characters;
  }

  find(name: string): Character | undefined {
    return this.#roster.byName.get(name);
  }

  stats(): Stats {
    const { module, client } = this.#session;
    return module.struct(abi.pw_stats, (out, size) =>
      module.c.pw_client_get_stats(client, out, size),
    );
  }

  /** Adds a listener, and returns what removes it. */
  on<Topic extends keyof Topics>(topic: Topic, listener: (value: Topics[Topic]) => void) {
    return this.#listeners.add(topic, listener);
  }

  /**
   * Call it once a frame: it reads what has arrived, moves the display time on, and sends. `now` is
   * in milliseconds, and must not go backwards. On a closed client it does nothing.
   */
  update(now = performance.now()): void {
    if (this.#isBusy) throw new PosewireError('busy', 'a callback may not call update()');
    if (!Number.isFinite(now)) throw new TypeError('now must be a finite number');
    if (!this.#session.isOpen) return;
    const { module, client } = this.#session;
    this.#step(() => {
      module.check(module.c.pw_client_update_at(client, BigInt(Math.round(now * 1e6))));
      return undefined;
    });
    if (this.#wantsClose) this.close();
    this.#faults.release();
  }

  /** Tells the server, and does not reconnect. From a callback, it acts as that update ends. */
  close(): void {
    this.#wantsClose = true;
    if (this.#isBusy || !this.#session.isOpen) return;
    const { module, client } = this.#session;
    this.#step(() => {
      // Closing adds to the last update's news, where an update would replace it.
      const told = this.#readNews();
      module.check(module.c.pw_client_close(client));
      return told;
    });
    this.#session.end();
    this.#faults.release();
  }

  /** With your own `transport`, queues a datagram from the server for the next update. */
  receive(datagram: Uint8Array): void {
    if (!(datagram instanceof Uint8Array)) throw new TypeError('a datagram must be a Uint8Array');
    if (!this.#session.isOpen) return;
    if (!this.#simulator) {
      this.#take(datagram);
      return;
    }
    const copy = new Uint8Array(datagram); // The caller may reuse its buffer.
    this.#simulator.carry(() => this.#take(copy));
  }

  /**
   * Queues a command for the next update. On a character that this viewer owns, it shows at once.
   * It throws only for what can be told here. Otherwise a reply follows under the id that it
   * returns, unless that is 0: there was no need to send it. A batch's ids count on from it.
   */
  send(command: Command | Batch): number {
    const { module, client } = this.#session;
    const { c } = module;
    return module.struct(ID, (id) =>
      isBatch(command)
        ? c.pw_client_send_batch(client, encodeBatch(module, command), id)
        : c.pw_client_send(client, encode.encodeCommand(module, command), id),
    );
  }

  /** As `send`, but gives the reply, or for a batch all of them. A refusal rejects it. */
  request(command: Command): Promise<Reply>;
  request(batch: Batch): Promise<Reply[]>;
  async request(command: Command | Batch): Promise<Reply | Reply[]> {
    const id = this.send(command);
    if (!isBatch(command)) return id ? this.#requests.wait(id) : { id, tick: this.newestTick };
    return Promise.all(command.commands.map((_, index) => this.#requests.wait(id + index)));
  }

  /**
   * Plays a track that only this client sees, on a character whose clips it evaluates: its own, or
   * any in `hybrid` mode. A `stop` or an `adjust` of that track stays local too.
   */
  playLocal(play: Play): void {
    this.#call((module, client) =>
      module.c.pw_client_play_local(
        client,
        encode.encodeStruct(module, layouts.Play, play, 'play'),
      ),
    );
  }

  /**
   * Shows a play on an owned character at once, and sends nothing. The game's server confirms it
   * with a play of the same `key`. If none comes within a second, it blends out.
   */
  predict(play: Play): void {
    this.#call((module, client) =>
      module.c.pw_client_predict(client, encode.encodeStruct(module, layouts.Play, play, 'play')),
    );
  }

  /** Draws a character at a root that the game works out for itself, until it is given none. */
  setLocalRoot(character: string, root?: { position: Vec3Like; rotation: QuatLike }): void {
    this.#call(({ c, memory }, client) => {
      const { size, at } = abi.pw_world_transform;
      const struct = root ? memory.zeroed(size) : 0;
      if (root) {
        encode.writeVector(memory, struct + at.position, 'position', root.position, 'position');
        encode.writeVector(memory, struct + at.rotation, 'quat', root.rotation, 'rotation');
      }
      const name = encode.encodeText(memory, character, 'character');
      return c.pw_client_set_local_root(client, name, struct);
    });
  }

  /**
   * Streams joints of an owned character over its clips, as for WebXR. Call it in each frame; they
   * fade back when it stops.
   */
  streamPose(character: string, joints: readonly JointPose[]): void {
    this.#call(({ c, memory }, client) => {
      const name = encode.encodeText(memory, character, 'character');
      const poses = encode.arrayOf(joints, 'joints');
      const array = encode.encodeRecords(memory, layouts.JointPose, poses, 'joints');
      return c.pw_client_stream_pose(client, name, array, poses.length);
    });
  }

  /** The clips, blends and machines that fit a rig. It needs a connection. */
  async askClips(rig: string): Promise<ClipListing[]> {
    const { module, client } = this.#session;
    const id = module.struct(ID, (out) =>
      module.c.pw_client_ask_clips(client, encode.encodeText(module.memory, rig, 'rig'), out),
    );
    return (await this.#queries.wait(id)) as ClipListing[];
  }

  /** For a controller: a character as the server has it. It needs a connection. */
  async askSnapshot(character: string, rewind: Rewind = {}): Promise<Snapshot> {
    const { drawnAt, time = drawnAt, viewer = '', clipsOnly = false } = rewind;
    const { module, client } = this.#session;
    const { c, memory } = module;
    const id = module.struct(ID, (out) => {
      const moment = time === undefined ? 0 : memory.reserve(8);
      if (moment) memory.view.setFloat64(moment, encode.numberOf(time, 'time'), true);
      const name = encode.encodeText(memory, character, 'character');
      return c.pw_client_ask_snapshot(
        client,
        name,
        moment,
        encode.encodeText(memory, viewer, 'viewer'),
        Number(rewind.time === undefined && drawnAt !== undefined),
        encode.flagOf(clipsOnly, 'clipsOnly'),
        out,
      );
    });
    return (await this.#queries.wait(id)) as Snapshot;
  }

  /** For a controller: starts or stops the topic `feed`. It needs a connection. */
  followFeed(follows = true): void {
    this.#call(({ c }, client) =>
      c.pw_client_follow_feed(client, encode.flagOf(follows, 'follows')),
    );
  }

  setMode(mode: Mode): void {
    this.#call(({ c }, client) => c.pw_client_set_mode(client, modeOf(mode)));
  }

  setQuality(quality: Quality): void {
    const tolerance = encode.numberOf(quality.tolerance, 'tolerance');
    const budget = encode.wholeOf(quality.budget, 'budget');
    this.#call(({ c }, client) => c.pw_client_set_quality(client, tolerance, budget));
  }

  /**
   * Delays and drops this client's datagrams in both directions, to try a game on a worse link than
   * it has. Each call replaces the last one's conditions, and `{}` ends them.
   */
  simulateLink(conditions: LinkConditions): void {
    (this.#simulator ??= new LinkSimulator(this.#faults)).set(conditions);
  }

  /** What is held back is lost, and the farewell goes at once, since a page may be unloading. */
  #stopSimulating(): void {
    this.#simulator?.clear();
    this.#simulator = undefined;
  }

  #take(datagram: Uint8Array): void {
    this.#call(({ c, memory }, client) =>
      c.pw_client_receive(client, memory.copyBytes(datagram), datagram.length),
    );
  }

  #transmit(datagram: Uint8Array<ArrayBuffer>): void {
    const send = () => this.#transport.send(datagram);
    if (this.#simulator) this.#simulator.carry(send);
    else this.#faults.guard(send);
  }

  get #socket(): WebSocketTransport | undefined {
    return this.#transport instanceof WebSocketTransport ? this.#transport : undefined;
  }

  #call(call: (module: Module, client: number) => number): void {
    const { module, client } = this.#session;
    module.memory.scoped(() => module.check(call(module, client)));
  }

  #readInfo() {
    const { module, client } = this.#session;
    const { c } = module;
    return module.struct(abi.pw_client_info, (out, size) =>
      c.pw_client_get_info(client, out, size),
    );
  }

  /** Makes a call that moves the connection on, and then acts on all that came of it. */
  #step(call: () => News | undefined): void {
    const { state } = this;
    this.#isBusy = true;
    try {
      const told = call();
      this.#info = this.#readInfo();
      this.#roster.refresh();
      if (this.state === 'closed') this.#stopSimulating();
      for (const datagram of this.#outgoing.splice(0)) this.#transmit(datagram);
      if (this.state === 'closed') this.#socket?.close();
      this.#tell(told);
    } catch (error) {
      if (!(error instanceof PosewireError && error.code === 'invalid')) this.#collapse();
      throw error;
    } finally {
      if (this.state !== state) this.#listeners.tell('state', this.state);
      this.#isBusy = false;
    }
  }

  /** The module has trapped, in this call or an earlier one, and can tell nobody anything. */
  #collapse(): void {
    const closeReason = 'the WebAssembly module ran out of memory, or met a bug';
    this.#info = { ...this.#info, state: 'closed', closeCode: 'internal', closeReason };
    this.#session.end();
    this.#roster.clear();
    this.#stopSimulating();
    this.#socket?.close();
    this.#requests.rejectAll(new PosewireError('internal', closeReason));
    this.#queries.rejectAll(new PosewireError('internal', closeReason));
  }

  /** Only what anyone is waiting for, since reading costs. */
  #readNews() {
    const session = this.#session;
    const listeners = this.#listeners;
    return {
      events: listeners.wants('event') ? readEvents(session) : [],
      feed: listeners.wants('feed') ? readFeed(session) : [],
      answers: this.#queries.isEmpty ? [] : readAnswers(session),
      replies: listeners.wants('reply') || !this.#requests.isEmpty ? readReplies(session) : [],
    };
  }

  #tell(told?: News): void {
    const { events, feed, answers, replies } = this.#readNews();
    for (const event of events.slice(told?.events.length)) this.#listeners.tell('event', event);
    for (const event of feed.slice(told?.feed.length)) this.#listeners.tell('feed', event);
    for (const { id, value, refusal } of answers) this.#queries.settle(id, value, refusal);
    for (const reply of replies.slice(told?.replies.length)) {
      this.#requests.settle(reply.id, reply, reply.refusal);
      this.#listeners.tell('reply', reply);
    }
  }
}

type News = Record<'events' | 'feed' | 'replies', readonly unknown[]>;

function isBatch(command: Command | Batch): command is Batch {
  return 'commands' in encode.objectOf(command, 'a command');
}
