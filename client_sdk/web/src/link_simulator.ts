import { numberOf, objectOf } from './encode.js';
import type { Faults } from './errors.js';

/** What `Client.simulateLink` adds to the real link. Each is 0 by default. */
export interface LinkConditions {
  /** In seconds, half of it each way. */
  roundTrip?: number;
  /** Each datagram is later still by up to this many seconds, so some overtake others. */
  jitter?: number;
  /** The share of datagrams that is lost each way, from 0 to 1. */
  loss?: number;
}

/** No connection outlasts a longer delay, so it must have been meant as milliseconds. */
const MOST = { roundTrip: 10, jitter: 10, loss: 1 };

/**
 * Holds datagrams on timers rather than until an update, so that the delay does not depend on the
 * frame rate.
 * @internal
 */
export class LinkSimulator {
  private conditions = { roundTrip: 0, jitter: 0, loss: 0 };
  private readonly timers = new Set<ReturnType<typeof setTimeout>>();

  constructor(private readonly faults: Faults) {}

  set(conditions: LinkConditions): void {
    const next = { roundTrip: 0, jitter: 0, loss: 0 };
    for (const [key, given] of Object.entries(objectOf(conditions, 'the conditions'))) {
      if (!Object.hasOwn(MOST, key)) throw new TypeError(`the conditions have no field '${key}'`);
      const field = key as keyof typeof MOST;
      next[field] = given === undefined ? 0 : numberOf(given, field);
      if (!(next[field] >= 0 && next[field] <= MOST[field])) {
        throw new TypeError(`${field} must be from 0 to ${MOST[field]}, not ${next[field]}`);
      }
    }
    this.conditions = next;
  }

  /** Calls `deliver` now, later or never. What that throws comes out of the next update. */
  carry(deliver: () => void): void {
    const { roundTrip, jitter, loss } = this.conditions;
    if (Math.random() < loss) return;
    const delay = roundTrip / 2 + jitter * Math.random();
    if (delay === 0) {
      this.faults.guard(deliver);
      return;
    }
    const timer = setTimeout(() => {
      this.timers.delete(timer);
      this.faults.guard(deliver);
    }, 1000 * delay);
    this.timers.add(timer);
  }

  /** Loses all that is on its way. */
  clear(): void {
    for (const timer of this.timers) clearTimeout(timer);
    this.timers.clear();
  }
}
