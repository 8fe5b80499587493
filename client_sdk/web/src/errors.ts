import type { pw_status } from './abi.js';

/** The kinds of failure, under the names that the HTTP API gives them. */
export type ErrorCode = Exclude<keyof typeof pw_status, 'ok' | 'null_argument' | 'short_buffer'>;

/** A refusal by the SDK or the server. A value of the wrong type gives a `TypeError` instead. */
export class PosewireError extends Error {
  override readonly name = 'PosewireError';

  constructor(
    readonly code: ErrorCode,
    message: string,
  ) {
    super(message);
  }
}

/**
 * Holds what the game's callbacks throw until the SDK's own work is done. An exception that went
 * through WebAssembly would leave the client half updated, and one from a listener would cost the
 * other listeners their events.
 * @internal
 */
export class Faults {
  private held: unknown[] = [];

  guard(callback: () => void): void {
    try {
      callback();
    } catch (error) {
      this.add(error);
    }
  }

  add(error: unknown): void {
    this.held.push(error);
  }

  /** Throws the one that is held, or an `AggregateError` of several. */
  release(): void {
    const held = this.held;
    if (held.length === 0) return;
    this.held = [];
    throw held.length === 1 ? held[0] : new AggregateError(held, `${held.length} callbacks threw`);
  }
}
