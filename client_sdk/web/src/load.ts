import { PosewireError } from './errors.js';
import { platform } from './platform.js';

let compiled: Promise<WebAssembly.Module> | undefined;

async function compile(source: URL | BufferSource): Promise<WebAssembly.Module> {
  try {
    const bytes = source instanceof URL ? await platform.readModule(source) : source;
    return await WebAssembly.compile(bytes);
  } catch (error) {
    compiled = undefined; // So that the next call tries again.
    const place = source instanceof URL ? source.href : 'the given bytes';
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
 * Loads the WebAssembly module, which the first client otherwise does. Give it a `source` if
 * `posewire.wasm` is not served from beside the package's scripts.
 */
export async function load(source?: URL | BufferSource): Promise<void> {
  if (source) compiled = compile(source);
  await compiledModule();
}
