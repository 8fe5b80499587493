// The page, on live rooms.
import assert from 'node:assert/strict';
import { isDeepStrictEqual } from 'node:util';
import { wormGlb } from '../../client_sdk/web/worm';
import { Daemon } from './daemon';
import { MARKUP } from './fixtures';
import {
  assertNoMarkupGotIn,
  HERO,
  isClear,
  program,
  scenario,
  shows,
  stop,
  until,
} from './harness';
import { firstPicture, patchOf, pixelsOf } from './pictures';

scenario('the demo moves, and a clip that is played joins the tracks', async (session) => {
  const [page] = await session.open('scripts/demo.sh', []);
  await shows(page, '#roster li', 'hero');
  // Shoes are orange, and the camera is still.
  const first = await firstPicture(page, 'red');
  await until('they move', async () => Math.abs((await patchOf(page, 'red')).x - first.x) > 3);
  await shows(page, 'output[aria-label=Received]', /^[1-9].* kB\/s/);

  await page.locator('#roster li', { hasText: 'hero' }).first().click();
  await page.getByLabel('Loop').check();
  await page.getByLabel('Clip', { exact: true }).fill('hero/Wvae');
  await page.keyboard.press('Enter');
  await shows(page, '#toast', "did you mean 'hero/Wave'");
  await page.getByLabel('Clip', { exact: true }).fill('hero/Wave');
  await page.keyboard.press('Enter');
  assert.equal(await page.locator('#toast').textContent(), '', 'the refusal is outdated');
  await shows(page, '#tracks li', /view: hero\/Wave100%.*action4 · loop/);

  await page.locator('#joints li', { hasText: 'RightUpperArm' }).click();
  await shows(page, '#drivers tr', 'view: hero/Wave100%');
  const place = await page.locator('#joint-position').innerText();
  await page.locator('#joint-position', { hasNotText: place }).waitFor();
  await page.getByLabel('Stop view: hero/Wave').first().press('Enter');
  await page.locator('#tracks li', { hasText: 'view: ' }).waitFor({ state: 'detached' });
  await shows(page, '#events li', 'endedview: hero/Wave');
});

scenario('no action of the view leaves a trace in the room', async (session) => {
  const daemon = await Daemon.start(session, ['--assets', HERO]);
  const character = 'c';
  // The game's tracks stand still, so its state is the same at every tick.
  const still = { character, speed: 0, fade: 0, priority: 'movement' };
  const extras = Array.from({ length: 8 }, (_, index) => `extra ${index}`);
  await daemon.send(
    { spawn: { character, rig: 'hero' } },
    { play: { ...still, clip: 'hero/Walk', time: 0.25 } },
    ...extras.map((track) => ({ play: { ...still, clip: 'hero/Idle', track, weight: 0.01 } })),
    { pose: { character, joints: [{ joint: 'Spine', rotation: [0, 0.1, 0, 0.995] }] } },
    { drive: { character, joints: ['Spine', 'Chest'], angular_strength: 0.3, max_torque: 77 } },
  );
  const before = await daemon.state();
  const isAsBefore = async () => isDeepStrictEqual(await daemon.state(), before);
  const [page, view] = await session.open(program('posewire'), daemon.viewArguments);
  await page.locator('#roster li').click();

  await shows(page, '#tracks li', 'extra 7');
  const colors = await page
    .locator('#tracks li > .swatch')
    .evaluateAll((swatches) => swatches.map((swatch) => getComputedStyle(swatch).backgroundColor));
  assert.equal(new Set(colors).size, 9);
  assert.equal(await page.locator('#tracks .stop:visible').count(), 0);

  for (const name of ['Frame', 'Follow', 'Bones', 'Hit shapes', 'Solids', 'IK', 'Ghost']) {
    await page.getByRole('button', { name, exact: true }).click();
    assert.deepEqual(await daemon.state(), before, name);
  }
  await page.getByRole('button', { name: 'hybrid' }).click();
  await shows(page, '[aria-pressed=true]', 'hybrid');
  await page.getByLabel('Latency').fill('50');
  await shows(page, '#remarks', 'The room has no solids');
  assert.deepEqual(await daemon.state(), before);

  // Nothing has played these three, and the game's track of the fourth is left alone.
  for (const clip of ['Jump', 'Run', 'Wave']) await shows(page, '#clips button', `hero/${clip}`);
  await page.getByLabel('Clip', { exact: true }).fill('WAL');
  assert.deepEqual(await page.locator('#clips button').allTextContents(), ['hero/Walk']);
  await page.locator('#clips button').click();
  await shows(page, '#events li', 'endedview: hero/Walk');
  await until('the clip has left no trace', isAsBefore);

  const playLooped = async () => {
    await page.locator('#clips button').click();
    await shows(page, '#tracks li', /view: hero\/Walk40%.*loop/);
    const others = (await daemon.state()).filter(
      (each) => !JSON.stringify(each).includes('view: '),
    );
    assert.deepEqual(others, before);
  };
  await page.getByLabel('Loop').check();
  await page.getByLabel('Weight').first().fill('40');
  await playLooped();
  await page.getByLabel('Stop view: hero/Walk').click();
  await until('the loop has left no trace', isAsBefore);

  await page.locator('#joints li', { hasText: 'Spine' }).click();
  const upright = await daemon.placeOf(character, 'Head');
  await until('a shove rocks the posed joint', async () => {
    await page.getByRole('button', { name: 'Shove' }).click();
    const place = await daemon.placeOf(character, 'Head');
    return Math.hypot(...place.map((value, axis) => value - upright[axis])) > 0.03;
  });
  await until('the shove has left no trace', isAsBefore);

  await playLooped();
  await Promise.all([page.waitForResponse(/\/shove/), page.keyboard.press('x')]);
  await stop(view);
  assert.equal(view.exitCode, 0);
  await until('closing the view has undone both', isAsBefore);
});

scenario('a room and its recording are drawn with the meshes of --assets', async (session) => {
  const assets = ['--assets', session.write('art/worm.glb', wormGlb())];
  session.write('records/.keep', '');
  const daemon = await Daemon.start(session, [...assets, '--recordings', session.path('records')]);
  const position = [1e5, 0, 0];
  await daemon.send({ spawn: { character: 'w', rig: 'worm', position } });
  await daemon.call('PUT', '/recording');
  const [page] = await session.open(program('posewire'), [...daemon.viewArguments, ...assets]);
  await firstPicture(page, 'red');
  const { file } = (await daemon.call('DELETE', '/recording')) as { file: string };

  await daemon.send(
    { play: { character: 'w', clip: 'worm/Bend', time: 2, hold: true } },
    { solid: { name: 'step', boxes: [{ center: position, size: [2, 0.4, 2] }] } },
  );
  await until('its material follows the clip', async () => (await pixelsOf(page, 'green')) > 100);
  assert.equal(await pixelsOf(page, 'violet'), 0);
  await page.getByRole('button', { name: 'Solids' }).click();
  await until('the solid is drawn', async () => (await pixelsOf(page, 'violet')) > 300);
  await page.close();

  const recording = [session.path(`records/${file}`), '--assets', session.path('art')];
  await firstPicture(await session.view(recording), 'red');
});

scenario('a room keeps names as text, and outlives both its connections', async (session) => {
  const character = MARKUP;
  const serve = async (address?: string) => {
    const daemon = await Daemon.start(session, ['--assets', HERO], address);
    await daemon.send(
      { spawn: { character, rig: 'hero', position: [1e5, 0, 0] } },
      { play: { character, clip: 'hero/Idle', track: MARKUP, speed: 0 } },
    );
    return daemon;
  };
  const daemon = await serve();
  const args = [...daemon.viewArguments, '--role', 'viewer'];
  const [page, view] = await session.open(program('posewire'), args);

  await shows(page, '#roster li', MARKUP);
  await page.keyboard.press(']');
  await shows(page, '#character-name', MARKUP);
  await shows(page, '#tracks li', MARKUP);
  await shows(page, '#watch-only', 'only watch');
  await shows(page, '#clips button:disabled', 'hero/Wave');
  assert.ok(await page.locator('#play').isHidden());
  await assertNoMarkupGotIn(page);
  await firstPicture(page, 'red');

  await page.getByLabel('Latency').fill('800');
  await shows(page, 'output[aria-label=Delay]', /^[4-9]\d\d ms/);
  await page.getByLabel('Latency').fill('0');

  await page.context().setOffline(true);
  await shows(page, '#problem', 'Lost the connection to posewire view');
  await page.context().setOffline(false);
  await isClear(page);
  await page.reload();
  await shows(page, '#character-name', MARKUP);

  await stop(daemon.process);
  await shows(page, '#problem', `No connection to ${daemon.address}`);
  await shows(page, '#no-details', MARKUP);
  await serve(daemon.address);
  await isClear(page);
  await shows(page, '#tracks li', MARKUP);

  await stop(view);
  assert.equal(view.exitCode, 0);
});
