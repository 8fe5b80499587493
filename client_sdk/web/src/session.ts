import { PosewireError } from './errors.js';
import type { Module } from './module.js';

/** A `pw_client` and the module that it lives in, which a client shares with its characters. */
export class Session {
  constructor(
    readonly module: Module,
    private address: number,
  ) {}

  get isOpen(): boolean {
    return this.address !== 0;
  }

  /** The pointer, for a call. */
  get client(): number {
    if (!this.isOpen) throw new PosewireError('unavailable', 'the client is closed');
    return this.address;
  }

  /** The module is the client's alone, so nothing in it needs freeing. */
  end(): void {
    this.address = 0;
  }
}
