// Real programs and a real browser. Everything waits for a condition, and never for a time.
import assert from 'node:assert/strict';
import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { chromium, type Page } from 'playwright-core';

const PATIENCE_MS = 90_000;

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
  async open(file: string, args: string[]): Promise<[Page, ChildProcess]> {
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
    await page.goto(url);
    return [page, child];
  }
}

export interface Patch {
  pixels: number;
  /** Its middle, from the picture's top left. */
  x: number;
  y: number;
}

/** Where the picture is strongly of one primary colour. */
export async function patchOf(page: Page, color: 'red' | 'green' | 'blue'): Promise<Patch> {
  const clip = (await page.locator('#canvas').boundingBox()) ?? undefined;
  const png = [...(await page.screenshot({ clip }))];
  const channel = ['red', 'green', 'blue'].indexOf(color);
  return page.evaluate(
    async ([bytes, main]) => {
      const picture = await createImageBitmap(new Blob([new Uint8Array(bytes)]));
      const { width, height } = picture;
      const pen = new OffscreenCanvas(width, height).getContext('2d');
      if (!pen) throw new Error('no 2D context');
      pen.drawImage(picture, 0, 0);
      const { data } = pen.getImageData(0, 0, width, height);
      let [pixels, x, y] = [0, 0, 0];
      for (let pixel = 0; pixel < width * height; ++pixel) {
        const [own, ...others] = [0, 1, 2].map((next) => data[4 * pixel + ((main + next) % 3)]);
        if (own < 60 + Math.max(...others)) continue;
        pixels += 1;
        x += pixel % width;
        y += Math.floor(pixel / width);
      }
      return { pixels, x: x / pixels, y: y / pixels };
    },
    [png, channel] as const,
  );
}
