// The arena's server as a program: its flags, its files, and what it refuses.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { get, type IncomingMessage } from 'node:http';
import { test } from 'node:test';
import { launch, until, withArena } from './harness.js';
import { Caller } from './visitor.js';

test('a wrong command line is explained', async () => {
  for (const [flags, status, message] of [
    [['--bots', '12'], 2, /--bots must be a whole number from 0 to 11, not '12'/],
    [['--port', 'http'], 2, /--port must be a whole number/],
    [['--host', 'everywhere'], 2, /--host must be an IP address/],
    [['--bot', '1'], 2, /Unknown option '--bot'/],
    [['--daemon', './no-such-program'], 1, /no-such-program did not start/],
  ] as const) {
    const server = launch(...flags);
    assert.equal(await server.status, status);
    assert.match(server.printed.err, message);
  }
});

test('it serves the page on loopback and no other file, and says if its port is taken', () =>
  withArena(0, async ({ url }) => {
    const { hostname, port } = new URL(url);
    assert.equal(hostname, '127.0.0.1');
    assert.match(await (await fetch(url)).text(), /<title>Posewire Arena/);
    const request = get({ hostname, port, path: '/../server.js' });
    const [response] = (await once(request, 'response')) as [IncomingMessage];
    assert.equal(response.resume().statusCode, 404);

    const second = launch('--port', port);
    assert.equal(await second.status, 1);
    assert.match(second.printed.err, /address already in use/);
    const third = launch('--room-port', port);
    assert.equal(await third.status, 1);
    assert.match(third.printed.err, new RegExp(`${port}.*in use`, 'i'));
  }));

test('bad requests are refused with a reason, and the game goes on', () =>
  withArena(10, async (arena) => {
    const [first, second, third] = await Promise.all([0, 1, 2].map(() => Caller.open(arena)));
    const refusalOf = async (caller: Caller, text: string) => {
      const count = caller.all('refusal').length;
      caller.socket.send(text);
      return (await until('it is refused', () => caller.all('refusal').at(count))).reason;
    };
    const join = '{"type": "join", "name": "Red"}';
    assert.match(await refusalOf(first, '{'), /must be JSON/);
    first.ask({ type: 'slash', number: 0, time: 0 }); // It has no knight yet.
    first.socket.send(join);
    assert.match(await refusalOf(first, join), /joined already/);
    second.socket.send(join);
    await until('both have joined', () => third.standings.length === 12);
    assert.deepEqual(
      third.standings.slice(10).map(({ name }) => name),
      ['Red', 'Red 2'],
    );
    assert.match(await refusalOf(third, '{"type": "join", "name": "\\u200b"}'), /printable/);
    assert.match(await refusalOf(third, join), /full/);

    for (let count = 0; count < 20; ++count) third.ask({ type: 'ticket' });
    await until('a flood of tickets is refused', () =>
      third.all('refusal').some(({ reason }) => reason.includes('ticket already')),
    );

    second.socket.send('x'.repeat(1000));
    await until('its seat is free', () => third.standings.length === 11);
    third.socket.send(join);
    await until('the seat is taken', () => third.standings.length === 12);

    const [error] = (await once(new Caller(arena, 'http://127.0.0.1:1').socket, 'error')) as [
      Error,
    ];
    assert.match(error.message, /401/);
  }));

test('the game and its daemon end together, whichever is killed', async () => {
  for (const victim of ['game', 'daemon']) {
    const { child, printed, status, address } = launch();
    await address();
    const tasks = `/proc/${child.pid ?? 0}/task`;
    const children = readdirSync(tasks).map((task) => readFileSync(`${tasks}/${task}/children`));
    const daemon = Number(children.join(''));
    assert.ok(daemon > 0);
    if (victim === 'game') child.kill('SIGKILL');
    else process.kill(daemon, 'SIGKILL');
    // The daemon shares the game's standard error, so this waits for both.
    assert.equal(await status, victim === 'game' ? null : 1);
    if (victim === 'daemon') assert.match(printed.err, /lost posewired/);
  }
});
