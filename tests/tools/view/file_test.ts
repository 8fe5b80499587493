// The page, on animation files and sets.
import assert from 'node:assert/strict';
import { resolve } from 'node:path';
import type { Page } from 'playwright-core';
import { wormGlb } from '../../client_sdk/web/worm';
import * as fixtures from './fixtures';
import { lamp, MARKUP } from './fixtures';
import { assertNoMarkupGotIn, HERO, isClear, scenario, shows, until } from './harness';
import { type Color, firstPicture, patchOf, pixelsOf } from './pictures';

const PLAYER = resolve('examples/sets/player.json');

/** The subject is whole, near the middle, and fills a fair part of the picture. */
async function assertFramed(page: Page, color: Color): Promise<void> {
  const { left, right, top, bottom } = await firstPicture(page, color);
  const edges = JSON.stringify({ left, right, top, bottom });
  assert.ok(left > 0.02 && right < 0.98 && top > 0.02 && bottom < 0.98, edges);
  assert.ok(Math.abs(left + right - 1) < 0.3 && Math.abs(top + bottom - 1) < 0.3, edges);
  assert.ok(bottom - top > 0.35, edges);
}

async function goTo(page: Page, time: string): Promise<void> {
  await page.getByLabel('Go to').fill(time);
  await page.keyboard.press('Enter');
}

scenario(
  'a skinned file opens on its own mesh, which its clip bends and colours',
  async (session) => {
    const file = session.write('worm.glb', wormGlb());
    // The clip turns it green within two seconds, so the page starts with its clock stopped.
    const page = await session.view([file], { isPaused: true });
    await assertFramed(page, 'red');
    const upright = await patchOf(page, 'red');

    await goTo(page, '2');
    await until('its material is green', async () => (await pixelsOf(page, 'green')) > 200);
    const bent = await patchOf(page, 'green');
    assert.ok(bent.right - bent.left > 2 * (upright.right - upright.left), 'its skin leans over');

    await page.getByRole('button', { name: 'Mesh' }).click();
    await until('a grey body stands in', async () => (await pixelsOf(page, 'green')) === 0);
    await page.getByRole('button', { name: 'Hit shapes' }).click();
    await until('it is outlined in green', async () => (await pixelsOf(page, 'green')) > 50);
  },
);

scenario(
  'a scaled file is seen from outside, with the texture in its subfolder',
  async (session) => {
    session.write('data/gem.bin', fixtures.gemBuffer());
    session.write('maps/red.png', fixtures.redPng());
    const page = await session.view([session.write('gem.gltf', fixtures.SCALED_GEM)]);
    await assertFramed(page, 'red');

    for (let press = 0; press < 8; ++press) await page.keyboard.press('s');
    await page.keyboard.press('q');
    const before = await patchOf(page, 'red');
    await page.keyboard.press('q');
    await until('the camera has moved', async () => (await pixelsOf(page, 'red')) < before.pixels);
    assert.equal(await pixelsOf(page, 'black'), 0, 'from below the ground');

    session.write('data/gem.bin', fixtures.gemBuffer().subarray(0, 100));
    await page.locator('#warning-count').click();
    await shows(page, '#warning-list', /cut off.*without its meshes/);
  },
);

scenario(
  'a MeshCraft file is framed without its floor, and follows its include',
  async (session) => {
    session.write('parts/paint.xml', fixtures.paint('1 0 0'));
    const page = await session.view([session.write('post.mc3.xml', fixtures.POST_ON_A_FLOOR)]);
    await assertFramed(page, 'red');

    session.write('parts/paint.xml', fixtures.paint('0 0 1.0'));
    await until('it is blue', async () => (await pixelsOf(page, 'blue')) > 200);
    session.write('parts/paint.xml', '<mc3');
    await shows(page, '#problem', 'paint.xml');
    assert.equal(await page.locator('#toast').textContent(), '');
  },
);

scenario('a file shows its properties, and reloads when it is saved', async (session) => {
  const file = session.write('lamp.mc3.xml', lamp(MARKUP));
  const page = await session.view([file]);
  await shows(page, '#roster li', MARKUP);
  await page.keyboard.press(' ');
  const scrub = async (time: string) => {
    await page.getByLabel('Time').fill(time);
    await shows(page, '#tracks .time', `${time}0 / 4.00 s`);
  };
  const pixels = (color: Color) => pixelsOf(page, color);

  await scrub('0.5');
  await until('it is red', async () => (await pixels('red')) > 500);
  const { x, y, pixels: narrow } = await patchOf(page, 'red');
  const top = await pixels('blue');
  await scrub('1.5');
  await until('it is green', async () => (await pixels('green')) > 0.9 * narrow);
  await scrub('2.5');
  await until('it is wider', async () => (await pixels('green')) > 1.7 * narrow);
  assert.ok(top > 0 && (await pixels('blue')) < 1.2 * top, 'a child does not stretch');
  await scrub('3.5');
  await until(
    'both are hidden',
    async () => (await pixels('green')) + (await pixels('blue')) === 0,
  );

  await scrub('0.5');
  await page.locator('#canvas').click({ position: { x, y } });
  await shows(page, '#joint-name', MARKUP);
  await assertNoMarkupGotIn(page);

  session.write('lamp.mc3.xml', lamp('Cut off').slice(0, 400));
  await shows(page, '#problem', /lamp\.mc3\.xml:\d+.*last version/);
  await scrub('1.5');
  await shows(page, '#tracks li', MARKUP);
  session.write('lamp.mc3.xml', lamp('Mended'));
  await shows(page, '#tracks li', /Mended.*1\.50/);
  await isClear(page);
});

scenario('a rig that is no humanoid is drawn as bones, coloured by side', async (session) => {
  const limb = (name: string, x: number) =>
    `JOINT ${name} { OFFSET ${x} 1 0 CHANNELS 1 Zrotation End Site { OFFSET 0 1 0 } }`;
  const take = `HIERARCHY
    ROOT Hips { OFFSET 0 0 0 CHANNELS 1 Zrotation ${limb('LeftArm', 1)} ${limb('arm.R', -1)} }
    MOTION\nFrames: 2\nFrame Time: 1\n0 0 0\n0 0 0\n`;
  const page = await session.view([session.write('v.bvh', take)]);
  await until('it is drawn', async () => (await patchOf(page, 'blue')).pixels > 300);
  const [left, right] = [await patchOf(page, 'blue'), await patchOf(page, 'red')];
  assert.ok(right.pixels > 300 && right.x < left.x);
});

scenario('a retargeted clip stands beside its source, and steps by its frames', async (session) => {
  const file = session.write('wave.bvh', fixtures.capture());
  const page = await session.view([file, '--rig', HERO, '--retarget'], { isPaused: true });
  await shows(page, '#remarks', 'wave.bvh');
  // The source's left limbs are light blue, and it is on the left. The hero's trousers are dark.
  const source = await firstPicture(page, 'sky');
  assert.ok(source.right < 0.55 && source.bottom - source.top > 0.25, JSON.stringify(source));

  const clock = page.getByLabel('Go to');
  await page.keyboard.press('ArrowRight');
  assert.equal(await clock.inputValue(), '0.020');
  await page.getByLabel('Time').fill('0.093');
  assert.equal(await clock.inputValue(), '0.100');
  await goTo(page, '#11');
  await shows(page, '#tracks .time', '0.22 / 0.22 s');
  await until(
    'its arm has risen',
    async () => (await patchOf(page, 'sky')).top < source.top - 0.02,
  );
  await goTo(page, 'soon');
  await shows(page, '#toast', 'Type a time');
  assert.equal(await clock.inputValue(), '0.220');

  await page.getByRole('button', { name: 'Source' }).click();
  await until('it has gone', async () => (await pixelsOf(page, 'sky')) < source.pixels / 10);
});

scenario(
  'a set is worked by dragging and by triggers, and a reload keeps it all',
  async (session) => {
    const page = await session.view([PLAYER], { isPaused: true });
    await shows(page, '#states [aria-pressed=true]', 'Ground');
    await shows(page, '#transitions .unmet', 'stamina > 0');
    await page.getByLabel('stamina', { exact: true }).fill('1');
    await shows(page, '#transitions .met', 'stamina > 0');
    await page.getByRole('button', { name: 'jump' }).click();
    await shows(page, '#states [aria-pressed=true]', 'Air');
    await page.keyboard.press(' ');
    assert.equal(await page.locator('#play-pause').getAttribute('aria-pressed'), 'true');
    await shows(page, '#states [aria-pressed=true]', 'Ground');
    await page.keyboard.press(' ');

    await page.locator('#roster li', { hasText: 'Aim' }).click();
    await shows(page, '#blend-name', 'Aim');
    await page.locator('#joints li', { hasText: 'Head' }).first().click();
    const ahead = await page.locator('#joint-position', { hasText: /\d/ }).innerText();
    await page.locator('.pad').scrollIntoViewIfNeeded();
    const centreOf = async (sample: number) => {
      const box = (await page.locator('.pad .sample').nth(sample).boundingBox()) ?? assert.fail();
      return [box.x + box.width / 2, box.y + box.height / 2];
    };
    const [middle, up, left] = [await centreOf(0), await centreOf(1), await centreOf(3)];
    await page.mouse.move(middle[0], middle[1]);
    await page.mouse.down();
    await page.mouse.move((up[0] + left[0]) / 2, (up[1] + left[1]) / 2, { steps: 2 });
    await page.mouse.up();
    const isHalfway = () =>
      until('Up and Left share it', async () => {
        const shares = (await page.locator('.pad .share').allTextContents()).map((text) =>
          parseInt(text),
        );
        return Math.abs(shares[1] - 50) < 3 && Math.abs(shares[3] - 50) < 3;
      });
    await isHalfway();
    await page.locator('#joint-position', { hasNotText: ahead }).waitFor();

    await page.reload();
    await shows(page, '#roster [aria-selected]', 'Aim');
    await shows(page, '#joint-name', 'Head');
    await isHalfway();
  },
);

scenario('long names are whole, and a small window keeps every control', async (session) => {
  const name = `${'Locomotion_'.repeat(4)}Left${'_WithRootMotion'.repeat(3)}`;
  const page = await session.view([session.write('lamp.mc3.xml', lamp(name))]);
  await shows(page, '#roster li', name);
  for (const size of [
    { width: 720, height: 300 },
    { width: 360, height: 400 },
  ]) {
    await page.setViewportSize(size);
    await page.locator('#joints li').first().click();
    await shows(page, '#joint-name', MARKUP);
    const sizeOf = async (id: string) => (await page.locator(id).boundingBox()) ?? assert.fail(id);
    assert.ok((await sizeOf('#scrubber')).width > 150);
    assert.ok((await sizeOf('#joints')).height >= 100);
    assert.ok((await sizeOf('#canvas')).width > 250);
    const isCut = (label: HTMLElement) => label.scrollWidth > label.clientWidth;
    assert.equal(await page.locator('#roster .name').first().evaluate(isCut), false);
  }
});
