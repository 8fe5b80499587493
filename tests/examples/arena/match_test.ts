// The game's rules, played against its real server and daemon by visitors that draw nothing.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Vector3 } from 'three';
import { groundAt } from '../../../examples/arena/shared/level.js';
import { slash, swordOf } from '../../../examples/arena/shared/plays.js';
import { SLASH } from '../../../examples/arena/shared/rules.js';
import { standStill } from '../../../examples/arena/shared/walker.js';
import { type Arena, until, withArena } from './harness.js';
import { Caller, Visitor } from './visitor.js';

/** In metres: a lunge, an arm and a sword, and more. */
const OUT_OF_REACH = 3.2;

/** They enter face to face, and the first walks up to the second. */
async function meet(arena: Arena): Promise<[Visitor, Visitor]> {
  const red = await Visitor.join(arena, 'Red');
  const blue = await Visitor.join(arena, 'Blue');
  await Promise.all([red.sees(blue), blue.sees(red)]);
  red.drive = () => red.approach(blue);
  await until('they are close', () => red.approach(blue).isNear && blue.approach(red).isNear);
  return [red, blue];
}

function attack(attacker: Visitor, victim: Visitor): void {
  attacker.drive = () => {
    const input = attacker.approach(victim);
    return { ...input, slashes: input.isNear };
  };
}

const outcomes = ({ game }: Visitor) => game.blows.map(({ outcome }) => outcome);

test('two blows stagger a knight, and the third fells it; it gets up where it lay', () =>
  withArena(0, async (arena) => {
    const [red, blue] = await meet(arena);
    blue.drive = () => ({});
    attack(red, blue);
    await until('blue is felled', () => {
      if (outcomes(red).includes('felled')) return true;
      assert.ok(red.placeOf(blue, 'Head').y > 1, 'a stagger does not double it over');
      return false;
    });
    const stood = red.placeOf(blue);
    red.drive = undefined;
    await until('blue is up', () => blue.game.phasesOf(blue.id).endsWith('down,rising,fighting'));
    await red.watch(0.5);

    assert.deepEqual(outcomes(red), ['staggered', 'staggered', 'felled']);
    assert.deepEqual([red.standing?.score, blue.standing?.health], [1, 3]);
    assert.ok(red.placeOf(blue).x > stood.x + 0.3, 'it fell away from the blow');
    assert.ok(red.placeOf(blue, 'Head').y > 1.3);
    await until('both agree', () => red.placeOf(blue).distanceTo(blue.placeOf(blue)) < 0.01);
  }));

test('a shield stops a blow from the front, and one from behind fells at once', () =>
  withArena(0, async (arena) => {
    const [red, blue] = await meet(arena);
    const seen = await red.sees(blue);
    blue.drive = () => ({ guards: true });
    await until('the shield is up', () => seen.tracks().some(({ clip }) => clip.endsWith('Guard')));
    attack(red, blue);
    await until('a blow has landed', () => outcomes(red).length > 0);
    red.drive = () => ({});
    await red.watch(2 * SLASH.seconds);
    assert.deepEqual(new Set(outcomes(red)), new Set(['blocked']));
    assert.equal(blue.standing?.health, 3);

    // Creeping away turns the whole body.
    blue.drive = () => ({ guards: true, yaw: Math.PI / 2, stick: new Vector3(0.01, 0, 0) });
    await until('its back is turned', () => seen.root.rotation.y * seen.root.rotation.w > 0.49);
    attack(red, blue);
    await until('blue is hurt', () => blue.standing?.health !== 3);
    assert.equal(outcomes(red).at(-1), 'felled');
    assert.ok(!outcomes(red).includes('staggered'));
  }));

test('a slash hits what its wielder saw, though the victim has left by the time it arrives', () =>
  withArena(0, async (arena) => {
    const [red, blue] = await meet(arena);
    red.addRoundTrip(0.45);
    // It tries again if the machine stalls for longer than the server will rewind.
    await until('a blow has landed on a knight that had gone', async () => {
      red.drive = () => ({ stick: red.stickTo(new Vector3(4.2, 0, 0)) });
      blue.drive = () => ({ stick: blue.stickTo(new Vector3(6, 0, 0)) });
      await red.watch(2.5);
      red.drive = () => ({});
      // Blue backs out of reach in 0.25 s. The server plays red's cut after 0.5 s.
      blue.drive = () => ({ stick: new Vector3(1, 0, 0) });
      const [blows, stood] = [blue.game.blows.length, red.placeOf(red)];
      red.player.act({ ...standStill(Math.PI / 2), slashes: true });
      // Blue has no lag, so its own knight is about where the server has it when the blow is told.
      let gap = 0;
      const end = blue.client.time + 1.5;
      await until('the slash is over', () => {
        if (blue.game.blows.length === blows) gap = blue.placeOf(blue).distanceTo(stood);
        return blue.client.time > end;
      });
      return blue.game.blows.length > blows && gap > OUT_OF_REACH;
    });
  }));

test('a slash that the game did not grant cuts nothing, and the game grants few', () =>
  withArena(0, async (arena) => {
    const [red, blue] = await meet(arena);
    let plays = 0;
    blue.client.on('event', ({ kind, track }) => {
      plays += Number(kind === 'played' && /Forehand|Backhand/.test(track));
    });
    await red.client.request({ play: slash(red.id, 0) });
    await until('blue has seen it', () => plays === 1);
    await blue.watch(2 * SLASH.seconds);
    assert.deepEqual(outcomes(red), []);

    for (let number = 1; number < 20; ++number) {
      red.game.ask({ type: 'slash', number, time: red.client.time });
    }
    await until('a blow has landed', () => outcomes(red).length > 0);
    await blue.watch(2 * SLASH.seconds);
    // A machine that stalls in the middle of the burst may fairly grant another.
    assert.ok(plays < 5, `${plays - 1} of 19 were granted`);
  }));

test('a player who moves into the terrace is put back', () =>
  withArena(0, async (arena) => {
    const red = await Visitor.join(arena, 'Red');
    const inside = new Vector3(-4, 0, -9);
    let conflicts = 0;
    red.client.on('reply', ({ refusal }) => (conflicts += Number(refusal?.code === 'conflict')));
    await until('the server has overruled it', () => {
      const here = red.placeOf(red);
      const position = inside.clone().sub(here).clampLength(0, 0.05).add(here);
      red.client.send({ move: { character: red.id, position } });
      return conflicts > 0;
    });
    await red.watch(2);
    const { x, y, z } = red.placeOf(red);
    assert.ok(z < -5, 'it was left alone until it met the wall');
    assert.equal(y, groundAt(x, z));
  }));

test('a player who leaves in the middle of a fall takes its knight and its sword along', () =>
  withArena(0, async (arena) => {
    const [red, blue] = await meet(arena);
    attack(red, blue);
    await until('blue is felled', () => outcomes(red).includes('felled'));
    red.drive = undefined;
    blue.game.socket.close();
    await until(
      'it is gone',
      () => !red.client.find(blue.id) && !red.client.find(swordOf(blue.id)),
    );
    await until('its viewer is gone too', () => blue.client.state === 'closed');
    await red.watch(3);
    assert.deepEqual(
      red.game.standings.map(({ name }) => name),
      ['Red'],
    );
  }));

test('bots find each other and fight, and those that fall get up', () =>
  withArena(6, async (arena) => {
    const watcher = await Caller.open(arena);
    const { victim } = await until('a bot is felled', () =>
      watcher.blows.find(({ outcome }) => outcome === 'felled'),
    );
    await until('it is up again', () => /down.*rising.*fighting/.test(watcher.phasesOf(victim)));
  }));
