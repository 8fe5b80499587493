import { platform } from './platform.js';

/** Carries a client's datagrams, which are encrypted and at most 1,225 bytes. It may lose some. */
export interface Transport {
  send(datagram: Uint8Array<ArrayBuffer>): void;
}

/** Past this, a datagram would only be late. A tick of an upload at the default rate fits. */
const MOST_UNSENT_BYTES = 64 * 1024;
const REOPEN_AFTER_MS = 500;
/** A network that has gone can leave a socket open for minutes. A server sends four times a second. */
const LONGEST_SILENCE_MS = 3000;
const LONGEST_OPENING_MS = 10_000;
/** The page itself was not running, so the socket's silence says nothing. */
const LONGEST_PAUSE_MS = 1000;
const OPEN = 1;

/**
 * One datagram in each message, and never a queue of them. A socket that breaks is replaced, and
 * the connection then moves to the new one as it would to a new UDP address.
 * @internal
 */
export class WebSocketTransport implements Transport {
  /** What went wrong with the last socket, if it never opened. */
  failure: string | undefined;

  private socket: WebSocket | undefined;
  private isAnswered = false;
  private openedAt = -Infinity;
  private heardAt = 0;
  private sentAt = 0;

  constructor(
    private url: string,
    private readonly receive: (datagram: Uint8Array) => void,
  ) {
    if (!/^wss?:\/\//i.test(url)) throw new TypeError('url must start with ws:// or wss://');
    this.open(performance.now());
  }

  send(datagram: Uint8Array<ArrayBuffer>): void {
    const now = performance.now();
    if (now - this.sentAt > LONGEST_PAUSE_MS) this.heardAt = now;
    this.sentAt = now;
    // A handshake cannot move to another socket, so one that has had no answer is given longer.
    const patience = this.isAnswered ? LONGEST_SILENCE_MS : LONGEST_OPENING_MS;
    if (now - this.heardAt > patience) this.abandon();
    if (!this.socket && now - this.openedAt >= REOPEN_AFTER_MS) this.open(now);
    const { socket } = this;
    if (socket?.readyState === OPEN && socket.bufferedAmount <= MOST_UNSENT_BYTES) {
      socket.send(datagram);
    }
  }

  /** For a new connection, which needs a socket of its own. */
  restart(url = this.url): void {
    this.close();
    this.url = url;
    this.openedAt = -Infinity;
  }

  close(): void {
    this.release(1000);
  }

  private abandon(): void {
    this.release(4000); // Unlike a normal close, this leaves the connection for the next socket.
  }

  private release(code: number): void {
    const { socket } = this;
    this.socket = undefined;
    socket?.close(code);
  }

  private open(now: number): void {
    this.openedAt = this.heardAt = now;
    this.isAnswered = false;
    const socket = (this.socket = platform.openSocket(this.url));
    socket.binaryType = 'arraybuffer';
    this.failure ??= `${this.url} did not open`;
    socket.onopen = () => (this.failure = undefined);
    socket.onmessage = ({ data }) => {
      if (socket !== this.socket || typeof data === 'string') return;
      this.heardAt = performance.now();
      this.isAnswered = true;
      this.receive(new Uint8Array(data as ArrayBuffer));
    };
    socket.onerror = (event) => {
      // Browsers keep the cause to their consoles.
      const cause = 'message' in event ? String(event.message) : 'see the console';
      if (socket === this.socket && this.failure)
        this.failure = `${this.url} did not open: ${cause}`;
    };
    socket.onclose = () => {
      if (socket === this.socket) this.socket = undefined;
    };
  }
}
