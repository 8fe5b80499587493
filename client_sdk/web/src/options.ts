import { pw_client_options, pw_mode } from './abi.js';
import { choiceOf, numberOf, wholeOf } from './encode.js';
import type { Module } from './module.js';
import type { FreshToken, Token } from './tokens.js';
import type { Transport } from './transport.js';

/** `joints`: the server sends final transforms. `hybrid`: it sends clips, and what departs from them. */
export type Mode = keyof typeof pw_mode;

export interface Quality {
  /** How far a joint may be from the server's, in metres. 0.001 by default. */
  tolerance: number;
  /** The most bytes a second that the server may send. 262,144 by default. */
  budget: number;
}

interface CommonOptions extends Partial<Quality> {
  token: Token;
  /** `joints` by default. */
  mode?: Mode;
  /** How far a joint may be off between ticks in `joints` mode, in metres. 0.01 by default; 0 is off. */
  motionTolerance?: number;
  /** If set, a lost connection is made again. It is asked about once a second, until it has one. */
  freshToken?: () => FreshToken | Promise<FreshToken>;
}

export type ClientOptions = CommonOptions &
  (
    | {
        /** The daemon's WebSocket listener, as `ws://HOST:PORT` or `wss://HOST:PORT`. */
        url: string;
        transport?: undefined;
      }
    | {
        /** In place of a WebSocket. Give what comes back to `receive`. */
        transport: Transport;
        url?: undefined;
      }
  );

/** @internal */
export function modeOf(mode: unknown): number {
  return choiceOf(mode, Object.keys(pw_mode), 'mode');
}

/** @internal */
export function encodeOptions(module: Module, options: ClientOptions): number {
  const { c, memory } = module;
  const { size, at } = pw_client_options;
  const { mode, tolerance, motionTolerance, budget, freshToken } = options;
  const struct = memory.reserve(size);
  module.check(c.pw_client_options_init(struct, size));
  c.attach_host(struct, freshToken ? 1 : 0);
  if (mode !== undefined) memory.setUint32(struct + at.mode, modeOf(mode));
  if (budget !== undefined) memory.setUint32(struct + at.budget, wholeOf(budget, 'budget'));
  if (tolerance !== undefined) {
    memory.view.setFloat64(struct + at.tolerance, numberOf(tolerance, 'tolerance'), true);
  }
  if (motionTolerance !== undefined) {
    const metres = numberOf(motionTolerance, 'motionTolerance');
    memory.view.setFloat64(struct + at.motionTolerance, metres, true);
  }
  return struct;
}
