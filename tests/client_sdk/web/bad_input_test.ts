// Wrong values, and callbacks that throw.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { once } from 'node:events';
import { createRequire } from 'node:module';
import { test } from 'node:test';
import { setFlagsFromString } from 'node:v8';
import { Client, type ClientOptions, type Command, load } from 'posewire';
import WebSocket from 'ws';
import { Site } from './site.js';

const character = 'c';
const boom = new Error('boom');
const isBoom = (error: unknown) => error === boom;
const never = () => false;

test('a module that cannot be loaded is named, and another source may be given', async () => {
  await assert.rejects(
    load(new URL('file:///absent.wasm')),
    /posewire.wasm from file:.*absent.*ENOENT/,
  );
  await assert.rejects(load(Buffer.from('<!doctype html>')), { code: 'unavailable' });
  await load(readFileSync(createRequire(import.meta.url).resolve('posewire/posewire.wasm')));
});

test('a wrong option or command is refused with its place and cause', () =>
  Site.run(async (site) => {
    await site.start();
    const { url } = site;
    const token = await site.token('v');
    for (const [options, message] of [
      [{ token }, /either a url or a transport/],
      [{ token, url: 'http://127.0.0.1' }, /must start with ws:/],
      [{ url }, /token must be a string/],
      [{ url, token: 'not a token' }, /token/],
      [{ url, token: new Uint8Array(5) }, /2048 bytes, not 5/],
      [{ url, token, mode: 'fast' }, /mode must be one of joints, hybrid/],
      [{ url, token, budget: -1 }, /budget must be a whole number/],
      [{ url, token, tolerance: NaN }, /tolerance/],
    ] as const) {
      await assert.rejects(Client.connect(options as ClientOptions), message);
    }

    const boss = await site.join('boss', 'controller');
    const play = { character, clip: 'player/Walk' };
    for (const [command, message] of [
      [null, /a command must be an object/],
      [{ play, stop: {} }, /one key/],
      [{ constructor: {} }, /no command "constructor"; there are spawn, despawn/],
      [
        { play: { ...play, root_motion: true } },
        /play: there is no field "root_motion".* rootMotion/,
      ],
      [{ play: { ...play, fade: '1' } }, /play.fade must be a number/],
      [{ play: { ...play, fade: NaN } }, /play.*fade/],
      [{ play: { ...play, looped: 1 } }, /play.looped must be true or false/],
      [{ play: { ...play, priority: 'top' } }, /play.priority must be one of core, idle/],
      [{ play: { ...play, mask: 'Spine' } }, /play.mask must be an array/],
      [{ play: { ...play, mask: Array<string>(5000).fill('Spine') } }, /4096/],
      [{ play: { ...play, character: 'c\0d' } }, /play.character must be free of zero/],
      [{ play: { character } }, /clip/],
      [{ move: { character, position: [1, 2] } }, /move.position must be 3 numbers/],
      [{ set: { character, parameters: new Map([['a', 1]]) } }, /not a Map/],
      [{ load: { path: 'examples/sets/player.json' } }, /player.json/],
      [
        { commands: [{ play }, { pose: { character, joints: [{ rotation: { x: 1 } }] } }] },
        /commands\[1\].pose.joints\[0\].rotation.y must be a number/,
      ],
    ] as const) {
      assert.throws(() => boss.send(command as Command), message);
    }
    assert.throws(() => boss.update(NaN), TypeError);
    assert.throws(() => boss.update(0), /before the last/);
    assert.throws(() => boss.on('events' as 'event', never), /one of event, /);

    await site.settle(boss.request({ spawn: { character, rig: 'player' } }));
    const typo = boss.request({ play: { character, clip: 'player/Wlak' } });
    await assert.rejects(site.settle(typo), { code: 'not_found', message: /did you mean/ });
  }));

test('a listener that throws reaches the caller, and costs no listener an event', () =>
  Site.run(async (site) => {
    await site.start();
    await site.command({ spawn: { character, rig: 'player' } });
    const viewer = await site.join('v');
    await site.sight(viewer, character);
    const heard: string[] = [];
    const stop = viewer.on('event', ({ track }) => {
      if (track === 'a') throw boom;
      if (track.startsWith('b')) viewer.update();
    });
    viewer.on('event', ({ kind, track }) => kind === 'played' && heard.push(track));
    const play = (...tracks: string[]) =>
      site.command(
        ...tracks.map((track) => ({ play: { character, track, clip: 'player/Idle', speed: 0 } })),
      );

    await play('a', 'other');
    await assert.rejects(site.until('it throws', never), isBoom);
    await play('b1', 'b2');
    await assert.rejects(site.until('it throws', never), (error: AggregateError) => {
      assert.deepEqual(
        error.errors.map(({ code }: { code: string }) => code),
        ['busy', 'busy'],
      );
      return true;
    });
    stop();
    await play('b3');
    await site.watch(viewer, 1);
    assert.deepEqual(heard, ['a', 'other', 'b1', 'b2', 'b3']);
  }));

test('a transport that throws reaches the caller, and the connection goes on', () =>
  Site.run(async (site) => {
    await site.start();
    const socket = new WebSocket(site.url);
    await once(socket, 'open');
    let fails = true;
    const send = (datagram: Uint8Array) => {
      if (fails) throw boom;
      socket.send(datagram);
    };
    const boss = await site.connect({
      token: await site.token('boss', 'controller'),
      transport: { send },
    });
    socket.on('message', (datagram: Buffer) => boss.receive(datagram));
    assert.throws(() => boss.update(), isBoom);
    fails = false;
    await site.until('it has connected', () => boss.state === 'connected');

    const spawned = boss.request({ spawn: { character, rig: 'player' } });
    fails = true;
    await assert.rejects(
      site.until('it throws', never),
      (error) => isBoom(error) || error instanceof AggregateError,
    );
    fails = false;
    boss.receive(new Uint8Array(100_000));
    await site.settle(spawned);
    await site.sight(boss, character);
  }));

test('a token callback that throws or rejects reaches the caller, and is asked again', () =>
  Site.run(async (site) => {
    await site.start();
    const answers = [
      () => assert.fail(boom),
      () => Promise.reject(boom),
      () => 'not a token',
      () => site.token('v'),
    ];
    const viewer = await site.join('v', 'viewer', { freshToken: () => answers.shift()?.() });
    await site.command({ kick: { viewer: 'v' } });
    await assert.rejects(site.until('it throws', never), isBoom);
    await assert.rejects(site.until('it rejects', never), isBoom);
    await assert.rejects(site.until('it is wrong', never), { code: 'invalid' });
    await site.until('it is back', () => viewer.stats().connections === 2);
  }));

test('a listener may close its client, which answers what was waiting', () =>
  Site.run(async (site) => {
    await site.start();
    const boss = await site.join('boss', 'controller');
    const heard: string[] = [];
    boss.on('state', (state) => heard.push(state));
    boss.on('event', () => boss.close());
    boss.on('event', ({ kind }) => heard.push(kind));
    const late = boss.request({
      commands: [{ despawn: { character } }],
      tick: boss.newestTick + 9000,
    });
    boss.send({ spawn: { character, rig: 'player' } });
    await assert.rejects(site.settle(late), { code: 'unavailable' });
    assert.deepEqual([heard, boss.characters], [['entered', 'left', 'closed'], []]);
    assert.throws(() => boss.send({ despawn: { character } }), /the client is closed/);
    await site.until('the room knows', async () => (await site.metric('viewers')) === 0);
  }));

test('a module that runs out of memory closes its client, and no other', () =>
  Site.run(async (site) => {
    await site.start();
    const other = await site.join('v');
    setFlagsFromString('--wasm-max-mem-pages=256'); // 16 MiB, from here on: so keep this test last.
    const boss = await site.join('boss', 'controller');
    const waiting = boss.request({
      commands: [{ despawn: { character } }],
      tick: boss.newestTick + 9000,
    });
    const load = (mebibytes: number) =>
      boss.send({ load: { name: 'big', data: new Uint8Array(mebibytes << 20) } });
    assert.throws(() => load(20), { code: 'out_of_memory' });
    boss.update();
    assert.throws(() => load(10), WebAssembly.RuntimeError);
    assert.throws(() => boss.update());
    assert.deepEqual([boss.state, boss.closeReason?.code], ['closed', 'internal']);
    await assert.rejects(waiting, /out of memory/);
    await site.watch(other, 0.2);
  }));
