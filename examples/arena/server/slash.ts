// Judges a slash by sweeping the sword through the poses that its wielder saw.
import type { Strike } from 'posewire';
import { MathUtils } from 'three';
import { swordOf } from '../shared/plays.js';
import { BLADE, SLASH } from '../shared/rules.js';
import type { Room } from './room.js';

/** Fatter than the blade, since a miss by a finger's width looks like a hit. */
const BLADE_RADIUS = 0.1;
/** The cut is swept in parts, so that a hit need not wait for its end. */
const PARTS = 4;
/** A player's clock is only a claim. This is how far back one can reach by lying. */
const LONGEST_LEAD = 0.8;

export interface Slash {
  wielder: string;
  /** When the room began to play it. */
  startedAt: number;
  /** When a player's page began to show it, on that page's clock. A bot sees the truth. */
  shownAt?: number;
}

/** Gives the first touch on each character, soon after it has happened. */
export async function* strikesOf(
  room: Room,
  slash: Slash,
  signal: AbortSignal,
): AsyncGenerator<Strike> {
  const { wielder, startedAt, shownAt } = slash;
  const lead = MathUtils.clamp(startedAt - (shownAt ?? startedAt), 0, LONGEST_LEAD);
  const timeOf = (part: number) =>
    startedAt + MathUtils.lerp(SLASH.cutsFrom, SLASH.cutsTo, part / PARTS);
  const struck = new Set<string>();

  for (let part = 0; part < PARTS; ++part) {
    await room.until(timeOf(part + 1), signal);
    const { strikes = [] } = await room.client.request({
      sweep: {
        character: swordOf(wielder),
        start: [0, BLADE.start, 0],
        end: [0, BLADE.end, 0],
        radius: BLADE_RADIUS,
        from: timeOf(part) - lead,
        to: timeOf(part + 1) - lead,
        ignore: [...struck],
        ...(shownAt !== undefined && { viewer: wielder, lead }),
      },
    });
    for (const strike of strikes) {
      struck.add(strike.character);
      yield strike;
    }
  }
}
