// The page, on recordings.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { MARKUP } from './fixtures';
import { assertNoMarkupGotIn, HERO, scenario, shows } from './harness';
import { firstPicture } from './pictures';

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
  const page = await session.view([file]);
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
  await firstPicture(page, 'red');
});

scenario(
  'events are found by their words, and lead to their time and character',
  async (session) => {
    const run = { clip: 'hero/Run', looped: true, speed: 5 };
    const steps = [
      ...['ann', MARKUP].map((character) => ({ at: 0, spawn: { character, rig: 'hero' } })),
      { at: 0, play: { character: 'ann', ...run } },
      ...[20, 70].map((at) => ({ at, play: { character: MARKUP, clip: 'hero/Wave' } })),
    ];
    const plan = JSON.stringify({ duration: 80, assets: [{ path: HERO }], steps });
    const file = session.path('match.pwrec');
    session.posewire('simulate', session.write('plan.json', plan), '--record', file);
    const page = await session.view([file], { isPaused: true });
    const clock = page.getByLabel('Go to');

    // Over 500 loops are more than are listed at once, so the list follows the playhead.
    await shows(page, '#event-count', /^5\d\d$/);
    await clock.fill('1:10.5');
    await page.keyboard.press('Enter');
    await shows(page, '#found-events li', /^70\.00.*playedhero\/Wave/);

    await page.getByLabel('Search events').fill('wave PLAYED');
    await shows(page, '#event-count', /^2$/);
    await page.locator('#found-events button').first().click();
    assert.equal(await clock.inputValue(), '20.000');
    await shows(page, '#character-name', MARKUP);
    await shows(page, '#tracks li', /hero\/Wave.*0\.00 \//);
    await page.locator('#markers button').last().click();
    assert.equal(await clock.inputValue(), '70.000');
    await page.keyboard.press(',');
    assert.equal(await clock.inputValue(), '20.000');
    await assertNoMarkupGotIn(page);

    await page.getByLabel('Time').fill('33.345');
    assert.equal(await clock.inputValue(), '33.333');
    assert.equal(await page.locator('#step-count').textContent(), '#1000');
  },
);
