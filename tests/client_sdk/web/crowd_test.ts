// Viewers follow players on analog sticks, whose place, speed and aim change in every tick.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { type CharacterEvent, type Client, type Command, JOINT_STRIDE } from 'posewire';
import { assertNear, Site } from './site.js';

const PLAYERS = 32;
const TICKS = 240;

function opening(character: string): Command[] {
  return [
    { play: { character, clip: 'player/Body' } },
    { play: { character, clip: 'player/Aim', additive: true, additiveBase: 'player/Ahead' } },
  ];
}

function sticks(character: string, index: number, tick: number): Command[] {
  const t = tick / 30;
  const facing = 0.9 * t + index;
  const parameters = {
    speed: Math.max(0, 2 + 2.4 * Math.sin(0.9 * t + 1.7 * index)),
    yaw: 40 * Math.sin(1.7 * t + 2 * index),
    pitch: 25 * Math.sin(2.1 * t + index),
    stamina: 1,
  };
  const position = [
    6 * (index % 8) - 2 * Math.cos(facing),
    0,
    6 * (index >> 3) + 2 * Math.sin(facing),
  ] as const;
  const commands: Command[] = [
    { move: { character, position, rotation: [0, Math.sin(facing / 2), 0, Math.cos(facing / 2)] } },
    { set: { character, parameters } },
  ];
  const beat = (tick + 11 * index) % 90;
  if (beat % 30 === 0)
    commands.push({ play: { character, clip: 'player/Wave', looped: false, restart: true } });
  if (beat === 45) commands.push({ trigger: { character, name: 'jump' } });
  return commands;
}

interface Told {
  time: number;
  event: string;
  character?: string;
  track?: string;
  name?: string;
}

/** The daemon's own account of what happened, until it stops. */
async function readFeed(site: Site, told: Told[]): Promise<void> {
  const body = (await site.call('events')).body as unknown as AsyncIterable<Uint8Array>;
  const read = async () => {
    let text = '';
    for await (const bytes of body) {
      const lines = (text + Buffer.from(bytes).toString()).split('\n');
      text = lines.pop() ?? '';
      for (const line of lines)
        if (line.startsWith('data: ')) told.push(JSON.parse(line.slice(6)) as Told);
    }
  };
  read().catch(() => undefined); // It ends with the daemon.
}

function storyOf(events: Told[], character: string, until: number): string[] {
  return events
    .map((each) => ({ ...each, tick: Math.round(30 * each.time) }))
    .filter((each) => each.character === character && each.track && each.tick <= until)
    .map(({ tick, event, track, name }) => `${tick} ${event} ${track} ${name ?? ''}`);
}

/** Each joint's distance from where the server has it, at the time on display. */
async function errorsOf(site: Site, viewer: Client, name: string): Promise<number[]> {
  const character = viewer.find(name) ?? assert.fail(`${name} is not in sight`);
  if (character.starved) return [];
  const pose = character.worldPose().slice();
  const { joints } = await site.json<{ joints: Record<string, number[]> }>(
    `characters/${name}?time=${character.time}`,
  );
  return character.joints.map((joint, index) =>
    Math.hypot(
      ...[0, 1, 2].map((axis) => pose[JOINT_STRIDE * index + axis] - joints[joint.name][axis]),
    ),
  );
}

test('viewers in both modes get every event of an analog crowd once, and its poses', () =>
  Site.run(async (site) => {
    await site.start('--config', site.write('long.toml', 'room_defaults.history = 30'));
    const names = Array.from({ length: PLAYERS }, (_, index) => `p${index}`);
    const boss = await site.join('boss', 'controller');
    const refusals: string[] = [];
    boss.on('reply', ({ refusal }) => refusal && refusals.push(refusal.message));
    boss.send({ commands: names.map((character) => ({ spawn: { character, rig: 'player' } })) });

    const told: Told[] = [];
    await readFeed(site, told);
    const viewers = [];
    for (const mode of ['joints', 'hybrid'] as const) {
      const client = await site.join(mode, 'viewer', { mode });
      await site.until('the crowd is in sight', () => client.characters.length === PLAYERS);
      const heard: CharacterEvent[] = [];
      client.on('event', (event) => heard.push(event));
      viewers.push({ client, heard, errors: [] as number[] });
    }

    const first = boss.newestTick + 6;
    const last = first + TICKS;
    let next = first;
    boss.send({ commands: names.flatMap(opening), tick: first });
    site.onFrame = () => {
      for (; next <= boss.newestTick + 6; ++next) {
        boss.send({
          commands: names.flatMap((name, index) => sticks(name, index, next - first)),
          tick: next,
        });
      }
    };
    for (let look = 0; viewers.some(({ client }) => 30 * client.time < last + 15); ++look) {
      await site.watch(boss, 0.2);
      const { client, errors } = viewers[look % 2];
      if (30 * client.time > first + 15)
        errors.push(...(await errorsOf(site, client, names[look % PLAYERS])));
    }

    assert.deepEqual(refusals, []);
    const wanted = names.map((name) => storyOf(told, name, last));
    const kinds = new Set(wanted.flat().map((line) => line.split(' ')[1]));
    for (const kind of ['played', 'stopped', 'ended', 'looped', 'marker', 'state'])
      assert.ok(kinds.has(kind), kind);
    for (const { client, heard, errors } of viewers) {
      const events = heard.map((event) => ({ ...event, event: event.kind }));
      assert.deepEqual(
        names.map((name) => storyOf(events, name, last)),
        wanted,
      );
      errors.sort((a, b) => a - b);
      const usual = errors[Math.floor(0.9 * errors.length)];
      console.log(
        `${wanted.flat().length} events; nine joints in ten were within ${usual.toFixed(4)} m`,
      );
      assertNear([usual], [0], 0.01);
      assert.equal(client.stats().packetsRejected, 0);
    }
  }));
