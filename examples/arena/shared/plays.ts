// The plays that both the page and the server make. A prediction must match what confirms it.
import type { Command, Play } from 'posewire';

export const SLASHES = ['knight/Forehand', 'knight/Backhand'];
export const GUARD = 'knight/Guard';

/** Each knight's sword is a character of its own. */
export const swordOf = (knight: string) => `${knight}:sword`;

/** From the waist up, so that the legs run on. It faces ahead however the hips are turned. */
export const UPPER_BODY = { mask: ['Spine'], modelSpace: true, group: 'arms', restart: true };

/** A knight's slashes are numbered, and go left and right by turns. */
export function slash(character: string, number: number): Play {
  const clip = SLASHES[number % SLASHES.length];
  return { character, clip, key: `slash ${number}`, fade: 0.08, endFade: 0.15, ...UPPER_BODY };
}

export function guard(character: string, isRaised: boolean): Command {
  return isRaised
    ? { play: { character, clip: GUARD, mask: ['Spine'], modelSpace: true } }
    : { stop: { character, track: GUARD, fade: 0.15 } };
}
