// The arena's real server on loopback. Everything waits for a condition, and never for a time.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';

/** Generous, for a loaded machine. Only a failing test waits this long. */
export const PATIENCE_MS = 120_000;

export const program = (name: string) =>
  join(process.env.POSEWIRE_BIN ?? 'build/release/bin', name);

type Maybe<T> = T | false | undefined;

export async function until<T>(
  what: string,
  holds: () => Maybe<T> | Promise<Maybe<T>>,
): Promise<T> {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    const result = await holds();
    if (result) return result;
    assert.ok(Date.now() < deadline, `gave up waiting until ${what}`);
    await sleep(10);
  }
}

export function launch(...flags: string[]) {
  const args = ['build/arena/server.js', '--daemon', program('posewired'), ...flags];
  const child = spawn(process.execPath, args, { stdio: ['ignore', 'pipe', 'pipe'] });
  const printed = { out: '', err: '' };
  child.stdout.on('data', (text) => (printed.out += String(text)));
  child.stderr.on('data', (text) => (printed.err += String(text)));
  const status = once(child, 'close').then(([code]) => code as number | null);
  const address = () =>
    until('the arena has printed its address', () => {
      assert.equal(child.exitCode, null, printed.err);
      return /(http:\S+)\s/.exec(printed.out)?.[1];
    });
  return { child, printed, status, address };
}

export interface Arena {
  url: string;
  /** Runs when the test ends, before the server stops. */
  defer(cleanup: () => unknown): void;
}

/** The server must log nothing, and stop cleanly. */
export async function withArena(
  bots: number,
  body: (arena: Arena) => Promise<void>,
): Promise<void> {
  const { child, printed, status, address } = launch('--bots', `${bots}`);
  const cleanups: (() => unknown)[] = [];
  try {
    await body({ url: await address(), defer: (cleanup) => cleanups.push(cleanup) });
    assert.equal(printed.err, '');
  } finally {
    try {
      for (const cleanup of cleanups.reverse()) await cleanup();
    } finally {
      child.kill();
    }
  }
  assert.equal(await status, 0, printed.err);
}
