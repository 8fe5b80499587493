// The numbers that the server, the page and the art agree on, in metres, seconds and radians.

export const FULL_HEALTH = 3;

/** A slash's length, and the part of it in which the blade cuts. */
export const SLASH = { seconds: 0.65, cutsFrom: 0.18, cutsTo: 0.36 };
/** The next slash may start while the last recovers, which makes a rhythm of two a second. */
export const SLASH_INTERVAL = 0.5;
/** Along the sword's own Y, from the middle of its grip. */
export const BLADE = { start: 0.12, end: 1.02 };

/** Shorter than `SLASH_INTERVAL`, so that a victim can take the next blow on its shield. */
export const STAGGER_SECONDS = 0.35;
export const RISE_SECONDS = 1.5;

/** The pace behind a raised shield. */
export const WALK_SPEED = 1.5;

/** The top speed at an angle from straight ahead. The blend space has a run at each eighth. */
export function runSpeed(angle: number): number {
  const [ahead, back] = [4.6, 3];
  return (ahead + back) / 2 + ((ahead - back) / 2) * Math.cos(angle);
}
