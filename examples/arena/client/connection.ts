// The page's two connections: the game's own socket, and Posewire's to the room.
import { Client } from 'posewire';
import type { News, Notice, Request, Ticket } from '../shared/messages.js';

/** Holds messages back for a while, and keeps them in order, as TCP would. */
class DelayLine {
  seconds = 0;
  #last = Promise.resolve();

  carry(deliver: () => void): void {
    const due = this.seconds > 0 && new Promise((wake) => setTimeout(wake, 1000 * this.seconds));
    this.#last = this.#last
      .then(() => due)
      .then(deliver)
      .catch(reportError);
  }
}

export class GameSocket {
  onRefusal: (reason: string) => void = reportError;
  onClose: (reason: string) => void = reportError;

  readonly #socket = new WebSocket(`ws://${location.host}/game`);
  readonly #opened = new Promise((resolve) => (this.#socket.onopen = resolve));
  readonly #lines = { out: new DelayLine(), in: new DelayLine() };
  readonly #news: News[] = [];
  #onTicket: ((ticket?: Ticket) => void) | undefined;

  constructor() {
    this.#socket.onmessage = ({ data }: MessageEvent<string>) =>
      this.#lines.in.carry(() => this.#hear(JSON.parse(data) as Notice));
    this.#socket.onclose = ({ reason }) => {
      this.#onTicket?.();
      this.onClose(reason || "Lost the game's server. Reload the page to join again.");
    };
  }

  get isOpen(): boolean {
    return this.#socket.readyState === WebSocket.OPEN;
  }

  /** Adds to the real one. Loss is left out, since TCP would repair it. */
  simulateRoundTrip(seconds: number): void {
    this.#lines.out.seconds = this.#lines.in.seconds = seconds / 2;
  }

  ask(request: Request): void {
    this.#lines.out.carry(() => this.#socket.send(JSON.stringify(request)));
  }

  /** Gives nothing if it is refused, or the socket has closed. */
  async askTicket(): Promise<Ticket | undefined> {
    await this.#opened;
    if (!this.isOpen) return undefined;
    this.ask({ type: 'ticket' });
    return new Promise((resolve) => (this.#onTicket = resolve));
  }

  /** News outruns the poses that it is about, so it is kept until the display reaches its time. */
  takeNews(time: number): News[] {
    const firstEarly = this.#news.findIndex((news) => news.time > time);
    return this.#news.splice(0, firstEarly < 0 ? this.#news.length : firstEarly);
  }

  #hear(notice: Notice): void {
    if (notice.type === 'ticket') {
      this.#onTicket?.(notice);
    } else if (notice.type === 'refusal') {
      this.#onTicket?.();
      this.onRefusal(notice.reason);
    } else {
      this.#news.push(notice);
    }
  }
}

/** Gives the client, and the name that the game has given its viewer. */
export async function connectToRoom(game: GameSocket): Promise<{ client: Client; id: string }> {
  const ticket = await game.askTicket();
  if (!ticket) throw new Error('its server gave no ticket');
  const { id, token, port } = ticket;
  const client = await Client.connect({
    url: `ws://${location.hostname}:${port}`,
    token,
    // Poses are then worked out here from the clips, so a fast blade keeps its arc between ticks.
    mode: 'hybrid',
    // A hidden tab gets no frames, so its connection times out.
    freshToken: async () => (await game.askTicket())?.token,
  });
  addEventListener('pagehide', () => client.close());
  return { client, id };
}
