// Real programs and a real browser. Everything waits for a condition, and never for a time.
import assert from 'node:assert/strict';
import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join, resolve } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { chromium, type Page } from 'playwright-core';

const PATIENCE_MS = 90_000;

export const HERO = resolve('examples/assets/hero.mc3.xml');

export const program = (name: string) =>
  join(process.env.POSEWIRE_BIN ?? 'build/release/bin', name);

export async function until(what: string, holds: () => boolean | Promise<boolean>): Promise<void> {
  const deadline = Date.now() + PATIENCE_MS;
  while (!(await holds())) {
    assert.ok(Date.now() < deadline, `gave up waiting until ${what}`);
    await sleep(100);
  }
}

export async function stop(child: ChildProcess): Promise<void> {
  if (child.exitCode !== null || child.signalCode !== null) return;
  child.kill();
  await once(child, 'exit');
}

export function findChromium(): string {
  const folders = (process.env.PATH ?? '').split(delimiter);
  const found = folders.map((folder) => join(folder, 'chromium')).find((file) => existsSync(file));
  assert.ok(found, 'chromium is not on the PATH');
  return found;
}

/** What one test has started. */
export class Session {
  private readonly folder = mkdtempSync(join(tmpdir(), 'posewire-view-'));
  private readonly cleanups: (() => Promise<void>)[] = [];
  private readonly faults: string[] = [];

  static async run(body: (session: Session) => Promise<void>): Promise<void> {
    const session = new Session();
    try {
      await body(session);
      assert.deepEqual(session.faults, []);
    } finally {
      for (const cleanup of session.cleanups.reverse()) await cleanup();
      rmSync(session.folder, { recursive: true });
    }
  }

  path(name: string): string {
    return join(this.folder, name);
  }

  write(name: string, content: string | Uint8Array): string {
    mkdirSync(dirname(this.path(name)), { recursive: true });
    writeFileSync(this.path(name), content);
    return this.path(name);
  }

  posewire(...args: string[]): void {
    execFileSync(program('posewire'), args, { stdio: 'pipe' });
  }

  /** Waits for it to print what matches, and gives the pattern's groups. */
  async start(file: string, args: string[], ready: RegExp): Promise<[ChildProcess, ...string[]]> {
    const child = spawn(file, args, { stdio: ['ignore', 'pipe', 'pipe'] });
    this.cleanups.push(() => stop(child));
    const printed = { out: '', err: '' };
    child.stdout.on('data', (text) => (printed.out += String(text)));
    child.stderr.on('data', (text) => (printed.err += String(text)));
    await until(`${file} is ready`, () => {
      assert.equal(child.exitCode, null, printed.err);
      return ready.test(printed.out);
    });
    return [child, ...(ready.exec(printed.out) ?? []).slice(1)];
  }

  /** Starts a program, and opens the page whose address it prints. */
  async open(
    file: string,
    args: string[],
    { isPaused = false } = {},
  ): Promise<[Page, ChildProcess]> {
    const [child, url] = await this.start(file, args, /(http:\S+secret=\w+)\s/);
    const browser = await chromium.launch({ executablePath: findChromium() });
    this.cleanups.push(() => browser.close());
    // Small, since it may be drawn without a GPU.
    const page = await browser.newPage({ viewport: { width: 760, height: 440 } });
    page.setDefaultTimeout(PATIENCE_MS);
    page.on('pageerror', (error) => this.faults.push(error.message));
    page.on('console', (message) => {
      const isOfNetwork = message.text().startsWith('Failed to load resource');
      if (message.type() === 'error' && !isOfNetwork) this.faults.push(message.text());
    });
    page.on('request', (request) => {
      if (!request.url().startsWith(new URL(url).origin)) this.faults.push(request.url());
    });
    if (isPaused) {
      // As if it had been paused at the start and then reloaded.
      await page.addInitScript(() => {
        const key = location.search;
        sessionStorage.setItem(key, sessionStorage.getItem(key) ?? '{"isPlaying": false}');
      });
    }
    await page.goto(url);
    return [page, child];
  }

  async view(args: string[], options?: { isPaused: boolean }): Promise<Page> {
    return (await this.open(program('posewire'), ['view', ...args], options))[0];
  }
}

export function scenario(name: string, body: (session: Session) => Promise<void>): void {
  test(name, () => Session.run(body));
}

export const shows = (page: Page, selector: string, hasText: string | RegExp) =>
  page.locator(selector, { hasText }).first().waitFor();

export const isClear = (page: Page) => page.locator('#problem').waitFor({ state: 'hidden' });

export async function assertNoMarkupGotIn(page: Page): Promise<void> {
  assert.equal(await page.locator('img').count(), 0);
}
