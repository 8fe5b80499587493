// The TypeScript API against a live daemon.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { buildClip, type Command, JOINT_STRIDE, type Reply, type Snapshot } from 'posewire';
import { assertNear, Site } from './site.js';

test('each kind of field reaches the room as it does over HTTP', () =>
  Site.run(async (site) => {
    await site.start();
    const boss = await site.join('boss', 'controller');
    const [character, position, size] = ['Zoë 🦊', [1, 2, 3], [0.25, 0.5, 1]] as const;
    const common = { character, rig: 'player', owner: 'olga', position, ties: 'mix' } as const;
    const play = { character, clip: 'player/Walk', speed: 0, time: 0.25, weight: 0.5, fade: 0 };
    const rest = [
      { play: { ...play, looped: false, priority: 'action2', mask: ['Spine', 'LeftFoot'] } },
      { set: { character, parameters: { speed: 1.5, yaw: -20 } } },
      {
        shapes: {
          character,
          shapes: [
            { joint: 'Head', size },
            { joint: 'Hips', radius: 0.5 },
          ],
        },
      },
      { pose: { character, joints: [{ joint: 'Head', rotation: [0, 1, 0, 0] }] } },
    ] satisfies Command[];
    const state = async () => {
      const { commands } = await site.json<{ commands: object[] }>('state');
      await site.command({ despawn: { character } });
      return commands;
    };

    const spawn = { ...common, allowedClips: ['player/Wave'], whenOwnerLeaves: 'stop' } as const;
    const commands = [
      { spawn: { ...spawn, rotation: { x: 0, y: 1, z: 0, w: 0 }, ownerCommands: false } },
      ...rest,
    ];
    const replies = await site.settle(boss.request({ commands }));
    assert.equal(new Set(replies.map(({ tick }) => tick)).size, 1);
    const fromTypeScript = await state();

    const lists = { allowed_clips: ['player/Wave'], when_owner_leaves: 'stop' };
    await site.command(
      { spawn: { ...common, ...lists, rotation: [0, 1, 0, 0], owner_commands: false } },
      ...rest,
    );
    assert.ok(fromTypeScript.length >= commands.length);
    assert.deepEqual(fromTypeScript, await state());
  }));

test('a character gives its rig, pose, tracks and state, until it leaves', () =>
  Site.run(async (site) => {
    await site.start();
    await site.command(
      { spawn: { character: 'c', rig: 'player', position: [100_000.125, 0, 2] } },
      { play: { character: 'c', clip: 'player/Body', track: 'body' } },
      { set: { character: 'c', parameters: { speed: 1 } } },
      { time_scale: { character: 'c', scale: 0 } },
    );
    const boss = await site.join('boss', 'controller', { mode: 'hybrid' });
    const character = await site.sight(boss, 'c');
    const { characters } = boss;
    await site.watch(boss, 0.5);
    assert.equal(boss.characters, characters);
    assert.deepEqual([character.rig, character.owned, character.timeScale], ['player', false, 0]);
    assert.deepEqual([character.parameter('speed'), character.parameter('other')], [1, 0]);
    assert.deepEqual([character.state('body'), character.state('other')], ['Ground', undefined]);
    assertNear([character.root.position.x], [100_000.125], 1e-3);

    const snapshot = await site.settle(boss.askSnapshot('c'));
    assert.deepEqual(
      character.joints.map(({ name, parent }) => [name, parent]),
      snapshot.joints.map(({ name, parent }) => [name, parent]),
    );
    assert.deepEqual(
      character.tracks().map(({ clip }) => clip),
      snapshot.tracks.map(({ clip }) => clip),
    );
    const foot = character.findJoint('LeftFoot');
    const numbers = (pose: Float32Array | Float64Array) =>
      pose.slice(JOINT_STRIDE * foot, JOINT_STRIDE * (foot + 1));
    const flat = (parts: Snapshot['joints'][0]['local' | 'world']) =>
      Object.values(parts).flatMap((part: object) => Object.values(part) as number[]);
    assertNear(numbers(character.localPose()), flat(snapshot.joints[foot].local), 2e-3);
    assertNear(numbers(character.worldPose()), flat(snapshot.joints[foot].world), 2e-3);
    assert.ok(character.joints[foot].box);

    await site.command(
      { despawn: { character: 'c' } },
      { spawn: { character: 'c', rig: 'player' } },
    );
    await site.until('another has its name', () => boss.find('c') && boss.find('c') !== character);
    assert.throws(() => character.localPose(), { name: 'PosewireError', code: 'stale_handle' });
    assert.equal(character.name, 'c');
  }));

test('what an owner does shows in the same frame', () =>
  Site.run(async (site) => {
    await site.start();
    await site.command({ spawn: { character: 'c', rig: 'player', owner: 'olga' } });
    const owner = await site.join('olga', 'owner');
    const viewer = await site.join('v');
    const [own, seen] = [await site.sight(owner, 'c'), await site.sight(viewer, 'c')];
    await site.settle(
      owner.request({ play: { character: 'c', clip: 'player/Walk', track: 'sent' } }),
    );
    assert.equal(owner.send({ play: { character: 'c', clip: 'player/Walk', track: 'sent' } }), 0);
    await site.watch(owner, 0.5);

    owner.playLocal({ character: 'c', clip: 'player/Walk', track: 'local' });
    owner.predict({ character: 'c', clip: 'player/Walk', track: 'guessed', key: 'k' });
    owner.setLocalRoot('c', { position: [7, 8, 9], rotation: [0, 0, 0, 1] });
    assert.deepEqual(
      own
        .tracks()
        .map(({ track }) => track)
        .sort(),
      ['guessed', 'local', 'sent'],
    );
    assert.deepEqual(own.root.position, { x: 7, y: 8, z: 9 });
    owner.setLocalRoot('c');

    site.onFrame = () => owner.streamPose('c', [{ joint: 'Head', rotation: [0, 1, 0, 0] }]);
    const turn = JOINT_STRIDE * seen.findJoint('Head') + 4;
    await site.until('the head has turned', () => Math.abs(seen.localPose()[turn]) > 0.99);
    assert.deepEqual(
      seen.tracks().map(({ track }) => track),
      ['sent'],
    );
    await assert.rejects(site.settle(owner.request({ despawn: { character: 'c' } })), {
      code: 'forbidden',
    });
  }));

test('a controller builds a clip, follows the feed, and casts a ray', () =>
  Site.run(async (site) => {
    await site.start();
    const boss = await site.join('boss', 'controller');
    const feed: string[] = [];
    boss.on('feed', ({ kind, name, value }) => feed.push(`${kind} ${name} ${value}`.trim()));
    boss.followFeed();
    const data = await buildClip({
      joints: {
        Hips: {
          translation: [
            { time: 0, value: [0, 5, 0], step: true },
            { time: 1000, value: [0, 0, 0] },
          ],
        },
      },
      markers: [{ name: 'up', time: 0.1, value: 'high' }],
      priority: 'idle',
    });
    const commands = [
      { load: { name: 'lift', data } },
      { spawn: { character: 'c', rig: 'player' } },
      { play: { character: 'c', clip: 'lift', fade: 0 } },
    ];
    await site.settle(boss.request({ commands, key: 'once' }));
    await site.until('the marker has come', () => feed.includes('marker up high'));
    assert.equal(feed[0], 'viewer_joined boss controller');
    const clips = await site.settle(boss.askClips('player'));
    assert.deepEqual(
      clips.filter(({ name }) => name.startsWith('lift')).map(({ duration }) => duration),
      [1000],
    );
    await assert.rejects(site.settle(boss.askClips('absent')), { code: 'not_found' });
    assert.equal(boss.state, 'connected');

    const cast = (y: number): Promise<Reply> =>
      site.settle(boss.request({ raycast: { origin: [0, y, 10], direction: [0, 0, -1] } }));
    assert.equal((await cast(5)).hit?.character, 'c');
    assert.equal((await cast(1)).hit, undefined);
    await assert.rejects(buildClip({ markers: [{ name: 'm', time: NaN }] }), { code: 'invalid' });
  }));

test('an attached character names its parent, and a sweep lists what it struck', () =>
  Site.run(async (site) => {
    await site.start();
    const boss = await site.join('boss', 'controller');
    const commands: Command[] = [
      ...['knight', 'hat'].map((character) => ({ spawn: { character, rig: 'player' } })),
      { spawn: { character: 'foe', rig: 'player', position: [0, 0, 3] } },
      { attach: { character: 'hat', parent: 'knight', joint: 'Head' } },
    ];
    await site.settle(boss.request({ commands }));
    const [knight, hat] = [await site.sight(boss, 'knight'), await site.sight(boss, 'hat')];
    await site.watch(boss, 0.3);
    assert.equal(knight.attachment, undefined);
    assert.deepEqual(
      [hat.attachment?.parent, hat.attachment?.joint],
      ['knight', knight.findJoint('Head')],
    );

    const blade = { start: [0, 1, 1], end: [0, 1, 4], radius: 0.1 } as const;
    const { strikes } = await site.settle(
      boss.request({ sweep: { character: 'knight', ...blade } }),
    );
    assert.deepEqual(
      strikes?.map(({ character }) => character),
      ['foe'],
    );
  }));

test('a reply carries the server’s warning', () =>
  Site.run(async (site) => {
    await site.start();
    const boss = await site.join('boss', 'controller');
    const rotation = [
      { time: 0, value: [0, 0, 0, 1] },
      { time: 1, value: [0, 0.6, 0, 0.8] },
    ] as const;
    const joints = Object.fromEntries(
      ['Hips', 'Fin', 'Gill', 'Tail', 'Scale'].map((joint) => [joint, { rotation }]),
    );
    const commands = [
      { load: { name: 'swim', data: await buildClip({ joints }) } },
      { spawn: { character: 'c', rig: 'player' } },
      { play: { character: 'c', clip: 'swim' } },
    ];
    const [, spawned, played] = await site.settle(boss.request({ commands }));
    assert.equal(spawned.warning, undefined);
    assert.match(played.warning ?? '', /swim/);
  }));

test('a file larger than the module’s memory is uploaded whole', () =>
  Site.run(async (site) => {
    await site.start();
    const boss = await site.join('boss', 'controller');
    const objects = '<objects><box name="Box" size="1 1 1"/></objects>';
    const text = `<mc3 version="0.3" model="M"><!--${'x'.repeat(5 << 20)}-->${objects}</mc3>`;
    await site.settle(boss.request({ load: { name: 'big', data: Buffer.from(text) } }));
    boss.send({ spawn: { character: 'c', rig: 'big' } });
    assert.equal((await site.sight(boss, 'c')).findJoint('Box') >= 0, true);
  }));
