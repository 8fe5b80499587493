// Each open page has a WebSocket to the game. It gets a ticket to the room and the news, and may
// join the match.
import type { IncomingMessage, Server } from 'node:http';
import { isIP } from 'node:net';
import { type WebSocket, WebSocketServer } from 'ws';
import { type Notice, parseRequest, Refusal } from '../shared/messages.js';
import type { Daemon } from './daemon.js';
import type { Match } from './match.js';

const LONGEST_REQUEST = 512;
const MOST_VISITS = 64;
/** The least time between a page's tickets. A client that is reconnecting asks once a second. */
const TICKET_MS = 250;
/** A page whose network has gone answers no ping, and loses its seat at the next. */
const PING_MS = 30_000;

/** Other sites may not use a visitor's browser to reach the game. Programs send no origin. */
function isOwnPage({ req: { headers } }: { req: IncomingMessage }): boolean {
  if (headers.origin === undefined) return true;
  // Another site can point a name of its own at this address, but it cannot be the address.
  const host = (headers.host ?? '').replace(/:\d+$/, '').replace(/^\[|\]$/g, '');
  return (
    headers.origin === `http://${headers.host ?? ''}` && (isIP(host) !== 0 || host === 'localhost')
  );
}

function send(socket: WebSocket, notice: Notice): void {
  socket.send(JSON.stringify(notice));
}

export class Visits {
  readonly #sockets = new Set<WebSocket>();
  #count = 0;

  tell(notice: Notice): void {
    for (const socket of this.#sockets) send(socket, notice);
  }

  accept(server: Server, match: Match, daemon: Daemon): void {
    const options = { server, path: '/game', maxPayload: LONGEST_REQUEST, verifyClient: isOwnPage };
    new WebSocketServer(options).on('connection', (socket) => {
      socket.on('error', () => socket.terminate());
      if (this.#sockets.size < MOST_VISITS) this.#serve(socket, match, daemon);
      else socket.close(1013, 'The arena has too many visitors.');
    });
  }

  #serve(socket: WebSocket, match: Match, daemon: Daemon): void {
    // The game chooses it, because a viewer owns whatever is spawned for its name.
    const id = `player-${++this.#count}`;
    let ticketAt = -Infinity;
    const grant = async (text: string) => {
      const request = parseRequest(text);
      if (request.type === 'join') match.addPlayer(id, request.name);
      if (request.type === 'slash') match.find(id)?.slash(request.number, request.time);
      if (request.type === 'ticket') {
        if (performance.now() < ticketAt + TICKET_MS)
          throw new Refusal('You have a ticket already.');
        ticketAt = performance.now();
        const token = await daemon.token(id, 'owner');
        send(socket, { type: 'ticket', id, token, port: daemon.port });
      }
    };
    socket.on('message', (data: Buffer) => {
      grant(data.toString()).catch((error: unknown) => {
        if (!(error instanceof Refusal)) console.error('arena:', error);
        const reason = error instanceof Refusal ? error.message : 'The server has a fault.';
        send(socket, { type: 'refusal', reason });
      });
    });

    let hasAnswered = true;
    const pings = setInterval(() => {
      if (hasAnswered) socket.ping();
      else socket.terminate();
      hasAnswered = false;
    }, PING_MS);
    socket.on('pong', () => (hasAnswered = true));
    socket.on('close', () => {
      clearInterval(pings);
      this.#sockets.delete(socket);
      match.removePlayer(id);
    });
    this.#sockets.add(socket);
    send(socket, match.standings);
  }
}
