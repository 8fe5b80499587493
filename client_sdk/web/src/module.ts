import { type Functions, pw_character, pw_status } from './abi.js';
import { type ErrorCode, PosewireError } from './errors.js';
import { compiledModule } from './load.js';
import { type Heap, Memory, nameIn } from './memory.js';
import { platform } from './platform.js';

/** WASI's "not supported". The module links some calls on files and clocks, and needs none. */
const ENOSYS = 52;
/** Enough for the 1,024 joints or the 4,096 properties of the largest rig. */
const RESULT_BYTES = 64 * 1024;

interface Exports extends Functions, Heap {
  _initialize: () => void;
  attach_host: (options: number, reconnects: number) => void;
}

/** What the client's C callbacks call. Neither may throw. */
export interface Host {
  send(datagram: Uint8Array<ArrayBuffer>): void;
  /** A whole token, or nothing yet. */
  freshToken(): Uint8Array | undefined;
}

export interface Struct<T> {
  size: number;
  read: (memory: Memory, at: number) => T;
}

export const FLOAT: Struct<number> = { size: 4, read: (memory, at) => memory.float(at) };
export const TEXT: Struct<string> = { size: 4, read: (memory, at) => memory.text(at) };
export const ID: Struct<number> = { size: 8, read: (memory, at) => memory.int64(at) };

/** A C function that fills an array, with its other arguments bound. */
export type Fill = (out: number, capacity: number, count: number) => number;

/**
 * An instance of posewire.wasm, and the habits of its C API. Each client has its own, so that all
 * of a client's memory goes when nothing refers to it any more.
 */
export class Module {
  host: Host | undefined;
  c!: Exports;
  memory!: Memory;
  // Standing places for the arguments of getters, which run in every frame and call nothing back.
  result!: number;
  count!: number;
  handle!: number;

  static async create(): Promise<Module> {
    const compiled = await compiledModule();
    const module = new Module();
    const imports = module.imports();
    for (const { module: group, name } of WebAssembly.Module.imports(compiled)) {
      (imports[group] ??= {})[name] ??= () => (name.startsWith('__syscall') ? -ENOSYS : ENOSYS);
    }
    module.c = (await WebAssembly.instantiate(compiled, imports)).exports as unknown as Exports;
    module.c._initialize();
    module.memory = new Memory(module.c);
    module.result = module.memory.reserve(RESULT_BYTES);
    module.count = module.memory.reserve(4);
    module.handle = module.memory.reserve(pw_character.size);
    return module;
  }

  private imports(): WebAssembly.Imports {
    return {
      env: { emscripten_notify_memory_growth: () => this.memory.refresh() },
      posewire: {
        send: (_user: number, at: number, size: number) =>
          this.host?.send(this.memory.bytes.slice(at, at + size)),
        fresh_token: (_user: number, at: number) => {
          const token = this.host?.freshToken();
          if (token) this.memory.bytes.set(token, at);
          return token ? 1 : 0;
        },
        fill_random: (at: number, size: number) =>
          platform.fillRandom(this.memory.bytes.subarray(at, at + size)),
      },
    };
  }

  check(status: number): void {
    if (status === pw_status.ok) return;
    const code = nameIn(pw_status, status) as ErrorCode;
    throw new PosewireError(code, this.memory.textAt(this.c.pw_last_error()));
  }

  /** As `check`, but what is not found gives false. */
  found(status: number): boolean {
    if (status !== pw_status.not_found) this.check(status);
    return status === pw_status.ok;
  }

  /** Reads the struct that `call` fills. */
  struct<T>({ size, read }: Struct<T>, call: (out: number, size: number) => number): T {
    return this.memory.scoped(() => {
      const out = this.memory.reserve(size);
      this.check(call(out, size));
      return read(this.memory, out);
    });
  }

  /** Lends `use` the array that `fill` fills. */
  private array<T>(size: number, fill: Fill, use: (at: number, count: number) => T): T {
    const { memory, count } = this;
    return memory.scoped(() => {
      let out = this.result;
      let status = fill(out, Math.floor(RESULT_BYTES / size), count);
      if (status === pw_status.short_buffer) {
        out = memory.reserve(memory.uint32(count) * size);
        status = fill(out, memory.uint32(count), count);
      }
      this.check(status);
      return use(out, memory.uint32(count));
    });
  }

  list<T>({ size, read }: Struct<T>, fill: Fill): T[] {
    return this.array(size, fill, (at, count) => {
      const items: T[] = [];
      for (let index = 0; index < count; ++index) items.push(read(this.memory, at + index * size));
      return items;
    });
  }

  bytes(fill: Fill): Uint8Array<ArrayBuffer> {
    return this.array(1, fill, (at, count) => this.memory.bytes.slice(at, at + count));
  }
}
