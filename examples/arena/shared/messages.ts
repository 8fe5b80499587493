// The game's own messages, which go as JSON over a WebSocket between the page and the game's
// server. Roots, poses and animation events do not come this way: they are Posewire's.
import type { Vec3 } from 'posewire';

export const LONGEST_NAME = 16;

export type Request =
  /** A page needs one for each connection that it makes to the room. */
  | { type: 'ticket' }
  | { type: 'join'; name: string }
  /** `time` is the page's `Client.time` as it began to show the slash. */
  | { type: 'slash'; number: number; time: number };

/** What a page needs to reach the room. `id` names its viewer, and any knight that it gets. */
export interface Ticket {
  type: 'ticket';
  id: string;
  token: string;
  port: number;
}

export type Phase = 'fighting' | 'staggering' | 'down' | 'rising';

export const isOnFeet = (phase: Phase) => phase === 'fighting' || phase === 'staggering';

export interface Standing {
  id: string;
  name: string;
  /** No two knights have the same. It picks the colour. */
  seat: number;
  phase: Phase;
  health: number;
  score: number;
}

export interface Blow {
  type: 'blow';
  attacker: string;
  victim: string;
  outcome: 'blocked' | 'staggered' | 'felled';
  position: Vec3;
  /** The victim's new velocity. */
  shove: Vec3;
}

/** `time` is on the room's clock, so that the page can show it with the poses of that time. */
export type News = ({ type: 'standings'; standings: Standing[] } | Blow) & { time: number };

export type Notice = Ticket | News | { type: 'refusal'; reason: string };

/** A request that will not be granted. Its message is for the player. */
export class Refusal extends Error {}

/** The text comes from a stranger, so every field is checked. */
export function parseRequest(text: string): Request {
  const { type, name, number, time } = parseObject(text);
  switch (type) {
    case 'ticket':
      return { type };
    case 'join':
      return { type, name: parseName(name) };
    case 'slash':
      if (typeof number !== 'number' || !Number.isSafeInteger(number) || number < 0) {
        throw new Refusal("A slash's number must be a whole number, from 0.");
      }
      if (typeof time !== 'number' || !Number.isFinite(time)) {
        throw new Refusal("A slash's time must be a finite number.");
      }
      return { type, number, time };
    default:
      throw new Refusal("A request's type must be ticket, join or slash.");
  }
}

function parseObject(text: string): Record<string, unknown> {
  try {
    return { ...(JSON.parse(text) as object) };
  } catch {
    throw new Refusal('A request must be JSON.');
  }
}

function parseName(value: unknown): string {
  const name = typeof value === 'string' ? value.trim() : '';
  if (!/[^\p{Format}\s]/u.test(name) || name.length > LONGEST_NAME || /\p{Control}/u.test(name)) {
    throw new Refusal(`A name must have 1 to ${LONGEST_NAME} printable characters.`);
  }
  return name;
}
