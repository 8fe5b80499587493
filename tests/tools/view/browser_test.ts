// Uses the page as a person does, in Chromium.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { test } from 'node:test';
import type { Page } from 'playwright-core';
import { patchOf, program, Session, stop, until } from './harness';

const HERO = resolve('examples/assets/hero.mc3.xml');
const MARKUP = '<img src=x onerror=alert(1)>&"';

const scenario = (name: string, body: (session: Session) => Promise<void>) => {
  test(name, () => Session.run(body));
};
const shows = (page: Page, selector: string, hasText: string | RegExp) =>
  page.locator(selector, { hasText }).first().waitFor();
const isClear = (page: Page) => page.locator('#problem').waitFor({ state: 'hidden' });

async function assertNoMarkupGotIn(page: Page): Promise<void> {
  assert.equal(await page.locator('img').count(), 0);
}

/** A red box that carries a blue one, and a clip in which it turns green, grows and vanishes. */
function lamp(clip: string): string {
  const escaped = (text: string) => text.replace(/[&<"]/g, (sign) => `&#${sign.charCodeAt(0)};`);
  const name = escaped(MARKUP);
  const channel = (property: string, before: number, time: number, after: number) =>
    `<channel target="${name}" property="${property}">
       <keyframe time="0" value="${before}" interp="step"/><keyframe time="${time}" value="${after}"/>
     </channel>`;
  return `<mc3 version="0.3">
    <materials>
      <material id="red"><base_color>1 0 0</base_color></material>
      <material id="blue"><base_color>0 0 1</base_color></material>
    </materials>
    <objects>
      <box name="${name}" size="0.4 1 0.4" position="0 0.5 0" material="red">
        <box name="Top" size="0.2 0.2 0.2" position="0 0.6 0" material="blue"/>
      </box>
    </objects>
    <actions><action name="${escaped(clip)}" duration="4">
      ${channel('material.baseColor.r', 1, 1, 0)} ${channel('material.baseColor.g', 0, 1, 1)}
      ${channel('deform.x', 1, 2, 3)} ${channel('visible', 1, 3, 0)}
    </action></actions>
  </mc3>`;
}

scenario('the demo moves, and a clip that is played joins the tracks', async (session) => {
  const [page] = await session.open('scripts/demo.sh', []);
  await shows(page, '#roster li', 'hero');
  // Shoes are orange, and the camera is still.
  await until('shoes are drawn', async () => (await patchOf(page, 'red')).pixels > 0);
  const first = await patchOf(page, 'red');
  await until('they move', async () => Math.abs((await patchOf(page, 'red')).x - first.x) > 3);
  await shows(page, 'output[aria-label=Received]', /^[1-9].* kB\/s/);

  await page.locator('#roster li', { hasText: 'hero' }).first().click();
  await page.getByLabel('Priority').selectOption('action4');
  await page.getByLabel('Loop').check();
  await page.getByLabel('Clip', { exact: true }).fill('hero/Wvae');
  await page.keyboard.press('Enter');
  await shows(page, '#toast', "did you mean 'hero/Wave'");
  await page.getByLabel('Clip', { exact: true }).fill('hero/Wave');
  await page.keyboard.press('Enter');
  await shows(page, '#tracks li', /hero\/Wave100%.*action4 · loop/);

  await page.locator('#joints li', { hasText: 'RightUpperArm' }).click();
  await shows(page, '#drivers tr', 'hero/Wave100%');
  const place = await page.locator('#joint-position').innerText();
  await page.locator('#joint-position', { hasNotText: place }).waitFor();
  await page.getByLabel('Stop hero/Wave').press('Enter');
  await page.locator('#tracks li', { hasText: 'action4' }).waitFor({ state: 'detached' });
  await shows(page, '#events li', 'endedhero/Wave');
});

scenario('a room keeps names as text, and outlives both its connections', async (session) => {
  const key = session.path('key');
  const secret = 'a-secret-for-these-tests';
  session.posewire('keygen', '-o', key);
  const flags = ['--key-file', key, '--admin-secret-file', session.write('secret', secret)];
  flags.push('--assets', HERO, '--admin', '127.0.0.1:0', '--drain', '0');
  const serve = async (address: string) => {
    const args = [...flags, '--listen', address];
    const ready = /"listen":"(.*?)","admin":"(.*?)"/;
    const [daemon, listen, admin] = await session.start(program('posewired'), args, ready);
    const call = async (method: string, path: string, body?: string) => {
      const headers = { Authorization: `Bearer ${secret}` };
      const answer = await fetch(`http://${admin}/v1/rooms/lobby${path}`, {
        method,
        headers,
        body,
      });
      assert.ok(answer.ok, await answer.text());
    };
    const character = MARKUP;
    const play = { character, clip: 'hero/Idle', track: MARKUP, speed: 0 };
    const commands = [{ spawn: { character, rig: 'hero', position: [1e5, 0, 0] } }, { play }];
    await call('PUT', '');
    await call('POST', '/commands', JSON.stringify({ commands }));
    return { daemon, listen };
  };
  const { daemon, listen } = await serve('127.0.0.1:0');
  const args = ['view', '--server', listen, '--key-file', key, '--room', 'lobby'];
  const [page, view] = await session.open(program('posewire'), [...args, '--role', 'viewer']);

  await shows(page, '#roster li', MARKUP);
  await page.keyboard.press(']');
  await shows(page, '#character-name', MARKUP);
  await shows(page, '#tracks li', MARKUP);
  await shows(page, '#watch-only', 'only watch');
  assert.ok(await page.locator('#play-form').isHidden());
  await assertNoMarkupGotIn(page);
  await until('it is drawn, 100 km out', async () => (await patchOf(page, 'red')).pixels > 0);

  await page.getByLabel('Latency').fill('800');
  await shows(page, 'output[aria-label=Delay]', /^[4-9]\d\d ms/);
  await page.getByLabel('Latency').fill('0');
  await page.getByRole('button', { name: 'hybrid' }).click();
  await shows(page, '[aria-pressed=true]', 'hybrid');

  await page.context().setOffline(true);
  await shows(page, '#problem', 'Lost the connection to posewire view');
  await page.context().setOffline(false);
  await isClear(page);

  await stop(daemon);
  await shows(page, '#problem', `No connection to ${listen}`);
  await shows(page, '#no-details', MARKUP);
  await serve(listen);
  await isClear(page);
  await shows(page, '#tracks li', MARKUP);

  await stop(view);
  assert.equal(view.exitCode, 0);
});

scenario('a file shows its properties, and reloads when it is saved', async (session) => {
  const file = session.write('lamp.mc3.xml', lamp(MARKUP));
  const [page] = await session.open(program('posewire'), ['view', file]);
  await shows(page, '#roster li', MARKUP);
  await page.keyboard.press(' ');
  const scrub = async (time: string) => {
    await page.getByLabel('Time').fill(time);
    await shows(page, '#tracks .time', `${time}0 / 4.00 s`);
  };
  const pixels = async (color: 'red' | 'green' | 'blue') => (await patchOf(page, color)).pixels;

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

scenario('a rig without boxes is drawn as bones, coloured by side', async (session) => {
  const limb = (name: string, x: number) =>
    `JOINT ${name} { OFFSET ${x} 1 0 CHANNELS 1 Zrotation End Site { OFFSET 0 1 0 } }`;
  const take = `HIERARCHY
    ROOT Hips { OFFSET 0 0 0 CHANNELS 1 Zrotation ${limb('LeftArm', 1)} ${limb('arm.R', -1)} }
    MOTION\nFrames: 2\nFrame Time: 1\n0 0 0\n0 0 0\n`;
  const [page] = await session.open(program('posewire'), ['view', session.write('v.bvh', take)]);
  await until('it is drawn', async () => (await patchOf(page, 'blue')).pixels > 300);
  const [left, right] = [await patchOf(page, 'blue'), await patchOf(page, 'red')];
  assert.ok(right.pixels > 300 && right.x < left.x);
});

scenario('a recording that was cut off scrubs both ways', async (session) => {
  const steps = [
    { at: 0, spawn: { character: 'first', rig: 'hero' } },
    { at: 1, play: { character: 'first', clip: 'hero/Wave' } },
    { at: 2, spawn: { character: MARKUP, rig: 'hero', position: [1, 0, 0] } },
  ];
  const plan = JSON.stringify({ duration: 8, assets: [{ path: HERO }], steps });
  const whole = session.path('whole.pwrec');
  session.posewire('simulate', session.write('plan.json', plan), '--record', whole);
  const file = session.write('cut.pwrec', readFileSync(whole).subarray(0, -5));
  const [page] = await session.open(program('posewire'), ['view', file]);
  await page.locator('#warning-count').click();
  await shows(page, '#warning-list', 'ends early');
  await page.locator('#play-pause').click();
  await page.locator('#roster li', { hasText: 'first' }).click();

  await page.getByLabel('Time').fill('2.5');
  await shows(page, '#tracks li', /hero\/Wave.*1\.50 \//);
  await shows(page, '#events li', '1.00playedhero/Wave');
  await shows(page, '#roster li', MARKUP);
  await page.keyboard.press('ArrowLeft');
  await shows(page, '#tracks li', '1.47 /');

  await page.getByLabel('Time').fill('0.5');
  await page.locator('#tracks li').waitFor({ state: 'detached' });
  assert.deepEqual(await page.locator('#roster .name').allTextContents(), ['first']);
  assert.deepEqual(await page.locator('#events .kind').allTextContents(), ['entered']);
  await until('it is drawn', async () => (await patchOf(page, 'red')).pixels > 0);
});
