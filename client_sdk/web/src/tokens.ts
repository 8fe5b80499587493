import { encodeText } from './encode.js';
import { type Faults, PosewireError } from './errors.js';
import type { Module } from './module.js';

const TOKEN_BYTES = 2048;

/** In base64, as `posewire token` and the HTTP API give it, or its bytes. */
export type Token = string | Uint8Array;

/** Nothing means that there is none yet. A `url` is for a room that has moved to another server. */
export type FreshToken = Token | { token: Token; url?: string } | undefined;

/** @internal */
export function tokenBytes(module: Module, token: unknown): Uint8Array {
  if (token instanceof Uint8Array) {
    if (token.length === TOKEN_BYTES) return token;
    throw new PosewireError('invalid', `a token has ${TOKEN_BYTES} bytes, not ${token.length}`);
  }
  return module.memory.scoped(() => {
    const text = encodeText(module.memory, token, 'token');
    return module.bytes((out, most, count) => module.c.pw_token_from_text(text, out, most, count));
  });
}

/**
 * The SDK asks for a token once a second and cannot wait. This asks the game, and keeps the answer
 * for the next time.
 * @internal
 */
export class TokenSource {
  private isAsking = false;
  private next: { token: Uint8Array; url?: string } | undefined;

  constructor(
    private readonly ask: () => FreshToken | Promise<FreshToken>,
    private readonly module: Module,
    private readonly faults: Faults,
  ) {}

  take(): typeof this.next {
    if (!this.next && !this.isAsking) this.faults.guard(() => this.request());
    const { next } = this;
    this.next = undefined;
    return next;
  }

  private request(): void {
    const answer = this.ask();
    if (!(answer instanceof Promise)) {
      this.keep(answer);
      return;
    }
    this.isAsking = true;
    answer
      .then((fresh) => this.keep(fresh))
      .catch((error: unknown) => this.faults.add(error))
      .finally(() => (this.isAsking = false));
  }

  private keep(fresh: FreshToken): void {
    if (!fresh) return;
    const isBare = typeof fresh === 'string' || fresh instanceof Uint8Array;
    const { token, url } = isBare ? { token: fresh, url: undefined } : fresh;
    this.next = { token: tokenBytes(this.module, token), url };
  }
}
