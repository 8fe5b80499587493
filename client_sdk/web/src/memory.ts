import { PosewireError } from './errors.js';

/** Enough for an ordinary call. What does not fit comes from the module's heap. */
const SCRATCH_BYTES = 128 * 1024;
const ALIGNMENT = 8;
const MOST_BYTES = 2 ** 30;

const encoder = new TextEncoder();
const decoder = new TextDecoder('utf-8', { ignoreBOM: true });

export interface Heap {
  memory: WebAssembly.Memory;
  malloc: (size: number) => number;
  free: (address: number) => void;
}

/** The name of an enumeration's value. */
export function nameIn<Name extends string>(values: Record<Name, number>, value: number): Name {
  for (const name in values) if (values[name] === value) return name;
  throw new PosewireError('internal', `the module gave the unknown value ${value}`);
}

/** A module's memory, and scratch space in it for the arguments and results of calls. */
export class Memory {
  // Growing the memory replaces these, and any call may grow it, so never keep one across a call.
  bytes!: Uint8Array<ArrayBuffer>;
  view!: DataView;
  floats!: Float32Array;

  private readonly scratch: number;
  private used = 0;
  private readonly borrowed: number[] = [];

  constructor(private readonly heap: Heap) {
    this.scratch = heap.malloc(SCRATCH_BYTES);
    this.refresh();
  }

  refresh(): void {
    const { buffer } = this.heap.memory;
    this.bytes = new Uint8Array(buffer);
    this.view = new DataView(buffer);
    this.floats = new Float32Array(buffer);
  }

  /** Runs `body`, and then frees what it reserved. Scopes may nest. */
  scoped<T>(body: () => T): T {
    const used = this.used;
    const borrowed = this.borrowed.length;
    try {
      return body();
    } finally {
      this.used = used;
      while (this.borrowed.length > borrowed) this.heap.free(this.borrowed.pop() ?? 0);
    }
  }

  /** Space that lasts until the scope ends. It holds whatever was there before. */
  reserve(size: number): number {
    const padded = Math.ceil(size / ALIGNMENT) * ALIGNMENT;
    if (this.used + padded <= SCRATCH_BYTES) {
      this.used += padded;
      return this.scratch + this.used - padded;
    }
    const address = size <= MOST_BYTES ? this.heap.malloc(size) : 0;
    if (address === 0) throw new PosewireError('out_of_memory', `no room for ${size} bytes`);
    this.borrowed.push(address);
    return address;
  }

  zeroed(size: number): number {
    const address = this.reserve(size);
    this.bytes.fill(0, address, address + size);
    return address;
  }

  copyBytes(bytes: Uint8Array): number {
    const address = this.reserve(bytes.length);
    this.bytes.set(bytes, address);
    return address;
  }

  copyText(text: string): number {
    const size = 3 * text.length + 1; // The most that UTF-8 needs, and a zero.
    const address = this.reserve(size);
    const { written } = encoder.encodeInto(text, this.bytes.subarray(address, address + size));
    this.bytes[address + written] = 0;
    return address;
  }

  setUint32(at: number, value: number): void {
    this.view.setUint32(at, value, true);
  }

  textAt(address: number): string {
    const end = this.bytes.indexOf(0, address);
    return end === address ? '' : decoder.decode(this.bytes.subarray(address, end));
  }

  // Each of these reads one member of a struct, for the generated abi.ts.

  text(at: number): string {
    return this.textAt(this.uint32(at));
  }

  flag(at: number): boolean {
    return this.bytes[at] !== 0;
  }

  int32(at: number): number {
    return this.view.getInt32(at, true);
  }

  uint32(at: number): number {
    return this.view.getUint32(at, true);
  }

  /** Ticks, ids and totals stay far below 2^53. */
  int64(at: number): number {
    return this.int32(at + 4) * 2 ** 32 + this.uint32(at);
  }

  float(at: number): number {
    return this.view.getFloat32(at, true);
  }

  double(at: number): number {
    return this.view.getFloat64(at, true);
  }

  choice<Name extends string>(at: number, values: Record<Name, number>): Name {
    return nameIn(values, this.int32(at));
  }
}
