// The models in examples/arena/assets, against their generator and the game's rules.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test } from 'node:test';
import { runSpeed, WALK_SPEED } from '../../../examples/arena/shared/rules.js';
import { program } from './harness.js';

const ASSETS = 'examples/arena/assets';

test('the models are what the generator makes', (context) => {
  const folder = mkdtempSync(join(tmpdir(), 'posewire-art-'));
  context.after(() => rmSync(folder, { recursive: true }));
  execFileSync(process.execPath, ['build/arena/make_art.js', folder]);
  for (const name of ['knight.glb', 'sword.glb']) {
    const isSame = readFileSync(join(folder, name)).equals(readFileSync(join(ASSETS, name)));
    assert.ok(isSame, `${name} is out of date; run: node build/arena/make_art.js ${ASSETS}`);
  }
});

test("each gait's planted foot goes at the speed that the game moves a knight that way", () => {
  const listing = execFileSync(program('posewire'), ['inspect', join(ASSETS, 'knight.json')]);
  const samples = [...String(listing).matchAll(/^(\S+), (\S+) +knight\/(Walk|Run)\w*$/gm)];
  assert.equal(samples.length, 12);
  for (const [line, side, forward, gait] of samples) {
    const wanted = gait === 'Walk' ? WALK_SPEED : runSpeed(Math.atan2(+side, +forward));
    assert.ok(Math.abs(Math.hypot(+side, +forward) / wanted - 1) < 0.01, line);
  }
});
