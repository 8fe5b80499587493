// What a frame with 100 humanoids costs in the npm package, and in the native C library.
//
// It records a live connection, and plays the same datagrams at the same times to each. A frame is
// receiving, updating, and reading every character's root and local pose. Times are of the processor.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { basename } from 'node:path';
import { Client, type Command, type Mode } from 'posewire';
import WebSocket from 'ws';
import { assertNear, corpusFile, program, Site } from './site.js';

const HUMANOIDS = 100;
const BUDGET = 4 << 20;
const TIMED_FRAMES = 600;
const ROUNDS = 9;

interface Frame {
  /** In milliseconds. */
  now: number;
  arrived: Uint8Array[];
}

interface Recording {
  token: string;
  mode: Mode;
  frames: Frame[];
  joints: number;
}

/** Each blends three loops and walks round a circle, as in the benchmarks of a room. */
async function startCrowd(site: Site, rig: string): Promise<void> {
  const boss = await site.join('boss', 'controller');
  const clips = await site.settle(boss.askClips(rig));
  const loops = clips.filter(
    ({ name, looped }) => name.startsWith(`${rig}/`) && (looped || name.endsWith('_Loop')),
  );
  const names = Array.from({ length: HUMANOIDS }, (_, index) => String(index));
  const commands = names.flatMap((character, index): Command[] => [
    { spawn: { character, rig } },
    ...[0.2, 0.3, 0.5].map((weight, layer) => {
      const clip = loops[(7 * index + 5 * layer) % loops.length].name;
      return {
        play: { character, clip, track: String(layer), weight, time: index / 200, looped: true },
      };
    }),
  ]);
  await site.settle(boss.request({ commands }));
  boss.send({ focus: { position: [1e6, 0, 0] } }); // So that it is sent no poses.

  let tick = boss.newestTick + 6;
  const move = (character: string, index: number): Command => {
    const angle = index + (1.4 * tick) / 30 / 5;
    const [x, z] = [10 * (index % 10) - 5 * Math.cos(angle), index + 5 * Math.sin(angle)];
    return {
      move: {
        character,
        position: [x, 0, z],
        rotation: [0, Math.sin(angle / 2), 0, Math.cos(angle / 2)],
      },
    };
  };
  site.onFrame = () => {
    for (; tick <= boss.newestTick + 6; ++tick) boss.send({ commands: names.map(move), tick });
  };
}

async function record(site: Site, mode: Mode): Promise<Recording> {
  const socket = new WebSocket(site.url);
  await once(socket, 'open');
  const token = await site.token(mode);
  const client = await Client.connect({ token, mode, budget: BUDGET, transport: socket });
  const frames: Frame[] = [];
  const waiting: Uint8Array[] = [];
  socket.on('message', (datagram: Buffer) => waiting.push(new Uint8Array(datagram)));
  let settled = 0;
  await site.until('enough is recorded', () => {
    const frame = { now: Math.round(performance.now()), arrived: waiting.splice(0) };
    frames.push(frame);
    for (const datagram of frame.arrived) client.receive(datagram);
    client.update(frame.now);
    if (client.characters.length === HUMANOIDS) ++settled;
    return settled === 120 + TIMED_FRAMES;
  });
  const joints = client.characters[0].joints.length;
  client.close();
  socket.close();
  return { token, mode, frames, joints };
}

/** As native_frames.cpp does it. Gives the microseconds of a frame, and a sum of what was read. */
async function replay({ token, mode, frames }: Recording): Promise<number[]> {
  const client = await Client.connect({
    token,
    mode,
    budget: BUDGET,
    transport: { send: () => undefined },
  });
  let start = process.cpuUsage();
  let sum = 0;
  frames.forEach(({ now, arrived }, index) => {
    if (index === frames.length - TIMED_FRAMES) start = process.cpuUsage();
    for (const datagram of arrived) client.receive(datagram);
    client.update(now);
    for (const character of client.characters) {
      const pose = character.localPose();
      sum += character.root.position.x + Math.abs(pose[(10 * index + 3) % pose.length]);
    }
  });
  const { user, system } = process.cpuUsage(start);
  assert.equal(client.characters.length, HUMANOIDS);
  return [(user + system) / TIMED_FRAMES, sum];
}

function replayNatively({ token, mode, frames }: Recording): number[] {
  const lines = frames.map(({ now, arrived }) =>
    [now, ...arrived.map((datagram) => Buffer.from(datagram).toString('base64'))].join(' '),
  );
  const input = [`${token} ${mode} ${BUDGET} ${TIMED_FRAMES}`, ...lines].join('\n');
  return execFileSync(program('native_frames'), { input }).toString().split(' ').map(Number);
}

const median = (values: number[]) => values.sort((a, b) => a - b)[values.length >> 1];

const file =
  corpusFile('gltf/AnimationLibrary_Godot_Standard.gltf') ?? 'examples/assets/hero.mc3.xml';
const recordings = await Site.run(async (site) => {
  await site.start('--assets', file);
  await startCrowd(site, basename(file).split('.')[0]);
  return [await record(site, 'joints'), await record(site, 'hybrid')];
});

console.log(
  `${HUMANOIDS} characters of ${recordings[0].joints} joints; the median of ${ROUNDS} rounds`,
);
for (const recording of recordings) {
  const times: Record<'web' | 'native', number[]> = { web: [], native: [] };
  for (let round = 0; round < ROUNDS; ++round) {
    const [[web, webSum], [native, nativeSum]] = [
      await replay(recording),
      replayNatively(recording),
    ];
    assertNear([webSum], [nativeSum], 0.1); // Both drew the same.
    times.web.push(web);
    times.native.push(native);
  }
  const [web, native] = [median(times.web), median(times.native)];
  const ratio = (web / native).toFixed(2);
  console.log(
    `${recording.mode}: ${web.toFixed(0)} µs a frame, against ${native.toFixed(0)} native: ${ratio} times`,
  );
}
