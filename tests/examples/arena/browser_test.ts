// Two players in Chromium, each 150 ms of round trip from the server.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { type Browser, chromium, type Page } from 'playwright-core';
import { findChromium } from '../../tools/view/harness.js';
import { PATIENCE_MS, until, withArena } from './harness.js';

/** The names that the server gives its first two visitors. */
const [RED, BLUE] = ['player-1', 'player-2'];
const MARKUP = '<img src=x>';

/** One knight, as one frame drew it. */
interface Sighting {
  x: number;
  y: number;
  head: number;
  /** From the root. */
  foot: number[];
  hand: number[];
  tracks: string[];
  time: number;
}

declare global {
  var sight: (id: string) => Sighting | undefined;
  var lowestHead: number | undefined;
  /** Has the next frame drawn, and gives its pixels. */
  var photograph: () => Promise<Uint8ClampedArray>;
}

function addSight(): void {
  globalThis.sight = (id) => {
    const avatar = arena?.crowd.avatar(id);
    if (!avatar) return undefined;
    const [head, foot, hand] = ['Head', 'LeftFoot', 'RightHand'].map((joint) => {
      const place = avatar.position.clone();
      avatar.joint(joint)?.getWorldPosition(place);
      return place.sub(avatar.position).toArray();
    });
    const { position, character } = avatar;
    const tracks = character.tracks().flatMap(({ clip, playing }) => (playing ? clip : []));
    return {
      x: position.x,
      y: position.y,
      head: head[1],
      foot,
      hand,
      tracks,
      time: character.time,
    };
  };
}

/**
 * Without a GPU, a frame takes longer to rasterise than the round trip. So the game does all else
 * at its full rate, and rasterises only the frames that the test looks at.
 */
function rasteriseOnDemand(): void {
  const adopt = (game: NonNullable<typeof arena>) => {
    Object.defineProperty(globalThis, 'arena', { value: game });
    const { stage } = game;
    const draw = stage.draw.bind(stage);
    const skip = () => stage.scene.updateMatrixWorld();
    stage.draw = skip;
    globalThis.photograph = () =>
      new Promise((resolve) => {
        stage.draw = (time) => {
          stage.draw = skip;
          draw(time);
          const { width, height } = stage.canvas;
          const pen = new OffscreenCanvas(width, height).getContext('2d');
          pen?.drawImage(stage.canvas, 0, 0);
          resolve(pen?.getImageData(0, 0, width, height).data ?? new Uint8ClampedArray());
        };
      });
  };
  Object.defineProperty(globalThis, 'arena', { configurable: true, set: adopt });
}

/** Until they have come, the page can only show the joints that the server sends. */
function hasClips(character: string): boolean {
  try {
    for (const name of ['Body', 'Aim', 'Guard', 'Forehand', 'Backhand']) {
      arena?.client.playLocal({ character, clip: `knight/${name}`, track: 'probe', weight: 0 });
      arena?.client.send({ stop: { character, track: 'probe', fade: 0 } });
    }
    return true;
  } catch {
    return false;
  }
}

const see = (page: Page, id: string) =>
  until(`${id} is drawn`, () => page.evaluate((name) => sight(name), id));

async function enter(browser: Browser, url: string, name: string, faults: string[]): Promise<Page> {
  const page = await browser.newPage({ viewport: { width: 480, height: 300 } });
  page.setDefaultTimeout(PATIENCE_MS);
  page.on('pageerror', ({ message }) => faults.push(message));
  await page.addInitScript(addSight);
  await page.addInitScript(rasteriseOnDemand);
  await page.goto(url);
  await page.getByLabel('Your name').fill(name);
  await page.keyboard.press('Enter');
  await page.waitForFunction(hasClips, await page.evaluate(() => arena?.id ?? ''));
  // The keys must still reach the knight after a click on the panel.
  await page.getByLabel('Added round trip').fill('150');
  await page.getByLabel('Added round trip').dispatchEvent('click');
  await page.waitForFunction(() => arena?.own && arena.client.stats().roundTrip >= 0.15);
  return page;
}

/** Holds a key down, and gives the frames just before and just after it went down. */
async function press(page: Page, id: string, key: string): Promise<Sighting[]> {
  const armed = await page.evaluateHandle((name) => {
    const frames = new Promise<(Sighting | undefined)[]>((resolve) => {
      // The game has already asked for its next frame, so that comes before this one.
      const watch = () => {
        const before = sight(name);
        requestAnimationFrame(() => resolve([before, sight(name)]));
      };
      addEventListener('keydown', watch, { once: true });
    });
    return { frames };
  }, id);
  await page.keyboard.down(key);
  const frames = await armed.evaluate(({ frames }) => frames);
  return frames.map((frame) => frame ?? assert.fail(`${id} was not drawn`));
}

/** Lets the knight come to rest. */
async function release(page: Page, id: string, key: string): Promise<void> {
  await page.keyboard.up(key);
  const { time } = await see(page, id);
  await until('it is at rest', async () => (await see(page, id)).time > time + 1.2);
}

const distance = (a: number[], b: number[]) => Math.hypot(...a.map((each, at) => each - b[at]));

async function bothAreDrawn(red: Page, blue: Page): Promise<void> {
  for (const [page, own, other] of [
    [red, 0, 2],
    [blue, 2, 0],
  ] as const) {
    // By channel, the pixels in the middle of the picture that are mostly of that colour.
    const counts = await page.evaluate(async () => {
      const pixels = await photograph();
      const found = [0, 0, 0];
      for (let y = 0.35 * innerHeight; y < 0.8 * innerHeight; ++y) {
        for (let x = 0.3 * innerWidth; x < 0.55 * innerWidth; ++x) {
          const color = [...pixels.subarray(4 * (y * innerWidth + x)).subarray(0, 3)];
          const [, second, most] = [...color].sort((a, b) => a - b);
          if (most > 1.8 * second && most > 80) ++found[color.indexOf(most)];
        }
      }
      return found;
    });
    assert.ok(counts[own] > 100 && counts[other] > 5, counts.join());
  }
  assert.equal(await blue.locator('.tag').getByText(MARKUP, { exact: true }).count(), 1);
}

async function ownMovesShowAtOnce(red: Page, blue: Page): Promise<void> {
  const [standing, starting] = await press(red, RED, 'w');
  assert.ok(starting.x > standing.x, 'the root has moved');
  assert.ok(distance(starting.foot, standing.foot) > 0.001, 'the legs have moved');
  await release(red, RED, 'w');
  const { x } = await see(red, RED);
  await until('blue sees it there', async () => Math.abs((await see(blue, RED)).x - x) < 0.01);

  for (const [key, clip] of [
    ['q', /Guard/],
    ['f', /Forehand|Backhand/],
    [' ', /Jump/],
  ] as const) {
    // A machine that stalls can make one frame outlast the whole move.
    const [before, after] = await until('a frame is short enough to tell', async () => {
      const frames = await press(red, RED, key);
      await release(red, RED, key);
      return frames[1].time - frames[0].time < 0.45 && frames;
    });
    assert.doesNotMatch(before.tracks.join(), clip);
    assert.match(after.tracks.join(), clip);
    if (key === ' ') assert.ok(after.y > before.y, 'it has left the ground');
    else assert.ok(distance(after.hand, before.hand) > 0.005, `${key} has moved the hand`);
  }
}

async function aHitFells(red: Page, blue: Page): Promise<void> {
  const pages = [red, blue];
  for (const page of pages) {
    await page.evaluate(function watch(id) {
      globalThis.lowestHead = Math.min(globalThis.lowestHead ?? 2, sight(id)?.head ?? 2);
      requestAnimationFrame(() => watch(id));
    }, BLUE);
  }
  // They entered face to face, and neither can walk through the other.
  await until('both have drawn blue on the floor', async () => {
    const gap = (await see(red, BLUE)).x - (await see(red, RED)).x;
    await red.keyboard[gap > 2.5 ? 'down' : 'up']('w');
    await red.keyboard[gap < 0.5 ? 'down' : 'up']('s');
    if (gap > 0 && gap <= 2.5) await red.keyboard.press('f');
    const heights = await Promise.all(pages.map((page) => page.evaluate(() => lowestHead)));
    return heights.every((height = 2) => height < 0.6);
  });
  for (const key of ['w', 's']) await red.keyboard.up(key);
  for (const page of pages) {
    assert.equal(await page.locator('#news').textContent(), `${MARKUP} felled Blue`);
    assert.match(
      (await page.getByRole('listitem').first().textContent()) ?? '',
      /^<img src=x>[1-9]$/,
    );
    assert.equal(await page.locator('img').count(), 0);
  }

  await blue.waitForFunction(() => arena?.own?.player.phase === 'fighting');
  for (const page of pages)
    await until('blue is up', async () => (await see(page, BLUE)).head > 1.3);
}

async function playGoesOn(red: Page, blue: Page): Promise<void> {
  await blue.getByLabel('Added loss').fill('20');
  await blue.waitForFunction(() => arena && arena.client.stats().loss > 0.1);
  const [before, after] = await press(blue, BLUE, 's');
  assert.notEqual(after.x, before.x);
  await release(blue, BLUE, 's');
  await until('both draw blue in one place', async () => {
    const [own, seen] = await Promise.all([see(blue, BLUE), see(red, BLUE)]);
    return Math.abs(own.x - before.x) > 0.002 && Math.abs(own.x - seen.x) < 0.002;
  });
}

test('two players fight at a round trip of 150 ms', (context) =>
  withArena(0, async (arena) => {
    const browser = await chromium.launch({ executablePath: findChromium() });
    arena.defer(() => browser.close());
    const faults: string[] = [];
    const red = await enter(browser, arena.url, MARKUP, faults);
    const blue = await enter(browser, arena.url, 'Blue', faults);

    await context.test('each sees both, in their colours', () => bothAreDrawn(red, blue));
    await release(red, RED, 'w');
    await context.test("one's own moves show in the next frame", () =>
      ownMovesShowAtOnce(red, blue),
    );
    await context.test('a hit fells the other, who gets up again', () => aHitFells(red, blue));
    await context.test('the slider adds loss, and play goes on', () => playGoesOn(red, blue));
    await blue.close();
    await red.waitForFunction((id) => !sight(id), BLUE);
    assert.deepEqual(faults, []);
  }));
