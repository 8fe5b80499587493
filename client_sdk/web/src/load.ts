import { PosewireError } from './errors.js';
import { platform } from './platform.js';

type Source = URL | string | ArrayBuffer | Uint8Array;

let compiled: Promise<WebAssembly.Module> | undefined;

async function compile(source: Source): Promise<WebAssembly.Module> {
  const isAddress = typeof source === 'string' || source instanceof URL;
  try {
    const bytes = isAddress ? await platform.readModule(source) : source;
    return await WebAssembly.compile(bytes as BufferSource);
  } catch (error) {
    compiled = undefined; // So that the next call tries again.
    const place = isAddress ? String(source) : 'the given bytes';
    const cause = error instanceof Error ? error.message : String(error);
    throw new PosewireError('unavailable', `cannot load posewire.wasm from ${place}: ${cause}`);
  }
}

/** @internal */
export function compiledModule(): Promise<WebAssembly.Module> {
  // Bundlers know this form, and copy the file.
  return (compiled ??= compile(new URL('./posewire.wasm', import.meta.url)));
}

/**
 * Loads the WebAssembly module, which the first client otherwise does. Give it the file's
 * address or bytes if `posewire.wasm` is not served from beside the package's scripts.
 */
export async function load(source?: Source): Promise<void> {
  if (source) compiled = compile(source);
  await compiledModule();
}
