// The example page in Chromium, from a fresh project that has only the tarball and three.js.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { cpSync, existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { extname, join, resolve } from 'node:path';
import { test } from 'node:test';
import { buildSync } from 'esbuild';
import { chromium, type Page } from 'playwright-core';
import { findChromium } from '../../tools/view/harness.js';
import { corpusFile, Site } from './site.js';
import { wormGlb } from './worm.js';

const TARBALL = resolve(process.env.POSEWIRE_TARBALL ?? '');
const TYPES: Record<string, string> = { '.html': 'text/html', '.js': 'text/javascript' };

/** Builds the example as its reader would, and gives the folder to serve. */
function buildProject(project: string): string {
  cpSync('examples/web', project, { recursive: true });
  writeFileSync(join(project, 'package.json'), '{"type": "module"}');
  const run = (file: string, ...args: string[]) =>
    execFileSync(file, args, { cwd: project, stdio: 'inherit' });
  const quietly = ['--prefer-offline', '--ignore-scripts', '--no-audit', '--no-fund', '--silent'];
  const { dependencies } = JSON.parse(readFileSync('package.json', 'utf8')) as {
    dependencies: { three: string };
  };
  run(
    'npm',
    'install',
    ...quietly,
    TARBALL,
    `three@${dependencies.three}`,
    `@types/three@${dependencies.three}`,
  );
  const strictly = ['--strict', '--module', 'nodenext', '--target', 'es2022', '--noEmit'];
  run(resolve('node_modules/.bin/tsc'), ...strictly, 'main.ts');

  const served = join(project, 'public');
  mkdirSync(served);
  buildSync({
    entryPoints: [join(project, 'main.ts')],
    bundle: true,
    format: 'esm',
    outdir: served,
  });
  cpSync(join(project, 'index.html'), join(served, 'index.html'));
  cpSync(join(project, 'node_modules/posewire/dist/posewire.wasm'), join(served, 'posewire.wasm'));
  return served;
}

async function serve(site: Site, folder: string): Promise<number> {
  const server = createServer(({ url = '' }, response) => {
    const file = join(folder, url === '/' ? 'index.html' : url);
    if (url === '/join') {
      void site
        .token('guest')
        .then((token) => response.end(JSON.stringify({ url: site.url, token })));
    } else if (existsSync(file)) {
      response.setHeader('content-type', TYPES[extname(file)] ?? 'application/octet-stream');
      response.end(readFileSync(file));
    } else {
      response.writeHead(204).end();
    }
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  site.defer(() => server.close());
  return (server.address() as AddressInfo).port;
}

/** For each pixel, whether anything is drawn there. */
async function silhouette(page: Page, path?: string): Promise<boolean[]> {
  const png = (await page.screenshot({ path })).toString('base64');
  const marks = await page.evaluate(async (data) => {
    const picture = await createImageBitmap(
      await (await fetch(`data:image/png;base64,${data}`)).blob(),
    );
    const pen = new OffscreenCanvas(picture.width, picture.height).getContext('2d');
    pen?.drawImage(picture, 0, 0);
    const pixels = pen?.getImageData(0, 0, picture.width, picture.height).data ?? new Uint8Array();
    return Array.from(new Uint32Array(pixels.buffer), (pixel) =>
      pixel & 0xf0f0f0 ? '#' : ' ',
    ).join('');
  }, png);
  return Array.from(marks, (mark) => mark === '#');
}

const count = (marks: boolean[]) => marks.filter(Boolean).length;

test('the tarball is small enough', () => {
  assert.ok(statSync(TARBALL).size <= 450_000, `it has ${statSync(TARBALL).size} bytes`);
});

test('the example shows a skinned character that moves, to pages of the allowed origin', () =>
  Site.run(async (site) => {
    const served = buildProject(site.path('project'));
    const rogue = corpusFile('humanoids/Rogue.glb');
    const hero = join(served, 'hero.glb');
    writeFileSync(hero, rogue ? readFileSync(rogue) : wormGlb());
    const port = await serve(site, served);
    await site.start('--assets', hero, '--websocket-origin', `http://127.0.0.1:${port}`);

    const browser = await chromium.launch({ executablePath: findChromium() });
    site.defer(() => browser.close());
    const page = await browser.newPage({ viewport: { width: 560, height: 400 } });
    page.setDefaultTimeout(90_000);
    const faults: string[] = [];
    page.on('pageerror', ({ message }) => faults.push(message));
    await page.goto(`http://localhost:${port}/`);
    await site.until('the other origin is refused', () =>
      site.log.includes('not in websocket.origins'),
    );
    assert.equal(await site.metric('connections_total'), 0);

    await page.goto(`http://127.0.0.1:${port}/`);
    await site.until('the page has joined', async () => (await site.metric('viewers')) === 1);
    await site.until('the scene is empty', async () => count(await silhouette(page)) === 0);
    await site.command({ spawn: { character: 'c', rig: 'hero', rotation: [0, 0.38, 0, 0.92] } });
    let shown: boolean[] = [];
    await site.until('it is drawn', async () => count((shown = await silhouette(page))) > 5000);

    // The root stays still, so only the skin can change the outline.
    await site.command({
      play: { character: 'c', clip: rogue ? 'hero/Running_A' : 'hero/Bend', looped: true },
    });
    for (const look of [1, 2, 3]) {
      const before = shown;
      await site.until('it has moved', async () => {
        shown = await silhouette(page, `build/ports/work/web/example-${look}.png`);
        return count(shown) > 5000 && count(shown.map((mark, at) => mark !== before[at])) > 1500;
      });
    }

    await page.goto('about:blank');
    await site.until('the page has left', () => /viewer left.*other end closed/.test(site.log));
    assert.deepEqual(faults, []);
  }));
