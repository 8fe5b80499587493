// The game's hold on its Posewire room: a controller's connection, and the room's clock.
import { Client, type Command } from 'posewire';
import type { Daemon } from './daemon.js';

/** Well under a tick, so that the game hears of each one promptly. */
const POLL_MS = 4;
/** A batch that is sent this many ticks early is there in time, so bots move evenly. */
const TICKS_AHEAD = 2;

export class Room {
  /** Gives the commands for one tick, which lasts `seconds`. */
  onTick: (seconds: number) => Command[] = () => [];
  /** Gives the reason, if the connection ever ends. */
  readonly lost: Promise<string>;

  readonly #timer: NodeJS.Timeout;
  readonly #sleepers = new Set<{ time: number; wake: () => void }>();
  #plannedTick = 0;

  private constructor(readonly client: Client) {
    this.#timer = setInterval(() => this.#update(), POLL_MS);
    this.lost = new Promise((resolve) => {
      client.on('state', () => client.closeReason && resolve(client.closeReason.message));
    });
    client.on('reply', ({ refusal }) => {
      // A command can still be on its way when its knight leaves.
      if (refusal && refusal.code !== 'not_found' && client.state === 'connected') {
        console.error(`arena: ${refusal.message}`);
      }
    });
  }

  static async open(daemon: Daemon): Promise<Room> {
    const token = await daemon.token('game', 'controller');
    const client = await Client.connect({ url: daemon.url, token });
    const room = new Room(client);
    await new Promise((resolve) => client.on('state', resolve));
    if (client.closeReason) {
      room.close();
      throw client.closeReason;
    }
    client.followFeed();
    return room;
  }

  /** Of the newest tick that the room is known to have finished. */
  get time(): number {
    return this.client.newestTick / this.client.tickRate;
  }

  /** For the next tick, all together. */
  send(...commands: Command[]): void {
    if (this.client.state === 'connected') this.client.send({ commands });
  }

  /** As `send`, and gives the room time at which they were applied. */
  async apply(...commands: Command[]): Promise<number> {
    const [{ tick }] = await this.client.request({ commands });
    return tick / this.client.tickRate;
  }

  /** Waits for a time on the room's clock. If `signal` has been aborted by then, it throws. */
  async until(time: number, signal: AbortSignal): Promise<void> {
    if (time > this.time) await new Promise<void>((wake) => this.#sleepers.add({ time, wake }));
    signal.throwIfAborted();
  }

  close(): void {
    clearInterval(this.#timer);
    this.client.close();
  }

  #update(): void {
    const { client } = this;
    client.update();
    if (client.state !== 'connected') return;
    for (const sleeper of this.#sleepers) {
      if (sleeper.time > this.time) continue;
      this.#sleepers.delete(sleeper);
      sleeper.wake();
    }
    // After a stall, the ticks that have gone by are skipped.
    this.#plannedTick = Math.max(this.#plannedTick, client.newestTick);
    while (this.#plannedTick < client.newestTick + TICKS_AHEAD) {
      const tick = ++this.#plannedTick;
      const commands = this.onTick(1 / client.tickRate);
      if (commands.length > 0) client.send({ commands, tick });
    }
  }
}
