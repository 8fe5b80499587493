// Sockets that break, servers that move, and TLS.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { type AddressInfo, connect, createServer, type Socket } from 'node:net';
import { test } from 'node:test';
import WebSocket from 'ws';
import { Site } from './site.js';

/** A relay in front of the daemon, whose connections a test can break. */
async function startRelay(site: Site): Promise<{ url: string; sockets: Socket[] }> {
  const sockets: Socket[] = [];
  const relay = createServer((near) => {
    const far = connect(Number(new URL(site.url).port), '127.0.0.1');
    for (const socket of [near, far])
      sockets.push(socket.setNoDelay().on('error', () => undefined));
    near.pipe(far).pipe(near);
  });
  await once(relay.listen(0, '127.0.0.1'), 'listening');
  site.defer(() => {
    relay.close();
    for (const socket of sockets) socket.destroy();
  });
  return { url: `ws://127.0.0.1:${(relay.address() as AddressInfo).port}`, sockets };
}

test('a connection outlives a socket that breaks, and one that falls silent', () =>
  Site.run(async (site) => {
    await site.start();
    const { url, sockets } = await startRelay(site);
    const boss = await site.connect({ url, token: await site.token('boss', 'controller') });
    await site.settle(boss.request({ spawn: { character: 'c', rig: 'player' } }));
    const character = await site.sight(boss, 'c');
    for (const fault of ['destroy', 'unpipe'] as const) {
      for (const socket of sockets) socket[fault]();
      await site.settle(
        boss.request({ play: { character: 'c', clip: 'player/Walk', track: fault } }),
      );
    }
    await site.until('both are playing', () => character.tracks().length === 2);
    assert.equal(await site.metric('connections_total'), 1);
    assert.ok((await site.metric('migrations_total')) >= 2);
  }));

test('a client follows its room to another server', () =>
  Site.run(async (site) => {
    await site.start();
    let fresh: { token: string; url: string } | undefined = undefined;
    const viewer = await site.join('v', 'viewer', { freshToken: () => fresh });
    await site.stop();
    await site.until('it is reconnecting', () => viewer.state === 'connecting');
    assert.match(viewer.closeReason?.message ?? '', /shutting down/);
    await site.start();
    await site.command({ spawn: { character: 'c', rig: 'player' } });
    fresh = { token: await site.token('v'), url: site.url };
    await site.sight(viewer, 'c');
    assert.deepEqual([viewer.state, viewer.closeReason], ['connected', undefined]);
  }));

test('TLS carries a connection, and SIGHUP takes up a new certificate', () =>
  Site.run(async (site) => {
    const [certificate, key] = [site.path('tls.crt'), site.path('tls.key')];
    const issue = () => {
      const subject = ['-subj', '/CN=test', '-addext', 'subjectAltName=IP:127.0.0.1'];
      const kind = ['-x509', '-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:P-256', '-nodes'];
      execFileSync('openssl', ['req', ...kind, ...subject, '-out', certificate, '-keyout', key], {
        stdio: 'pipe',
      });
      return readFileSync(certificate);
    };
    const open = async (ca: Buffer) => {
      const socket = new WebSocket(site.url, { ca });
      await once(socket, 'open');
      return socket;
    };
    const reload = async (logged: string) => {
      site.signal('SIGHUP');
      await site.until(logged, () => site.log.includes(logged));
    };
    const old = issue();
    await site.start('--websocket-certificate-file', certificate, '--websocket-key-file', key);
    const socket = await open(old);
    const boss = await site.connect({
      token: await site.token('boss', 'controller'),
      transport: socket,
    });
    socket.on('message', (datagram: Buffer) => boss.receive(datagram));
    await site.settle(boss.request({ spawn: { character: 'c', rig: 'player' } }));

    const untrusting = await site.connect({
      url: site.url,
      token: await site.token('v', 'viewer', 2),
    });
    await site.until('it gives up', () => untrusting.state === 'closed');
    assert.match(untrusting.closeReason?.message ?? '', /wss:.* did not open: self.signed/);

    site.write('tls.key', 'half written');
    await reload('the old certificate stays');
    await open(old);
    const renewed = issue();
    await reload('reloaded the certificate');
    await open(renewed);
    await assert.rejects(open(old), /certificate/);
    await site.settle(boss.request({ despawn: { character: 'c' } }));
  }));

test('a simulated link delays and loses datagrams, until it is ended or the client closes', () =>
  Site.run(async (site) => {
    await site.start();
    const boss = await site.join('boss', 'controller');
    await site.settle(boss.request({ spawn: { character: 'c', rig: 'player' } }));
    await site.settle(boss.request({ play: { character: 'c', clip: 'player/Walk' } }));

    boss.simulateLink({ roundTrip: 0.3, jitter: 0.02, loss: 0.2 });
    await site.until('the link is worse', () => {
      const { roundTrip, loss } = boss.stats();
      return roundTrip >= 0.3 && loss > 0.1;
    });
    await site.settle(boss.request({ spawn: { character: 'through', rig: 'player' } }));

    boss.simulateLink({ loss: 1 });
    const held = boss.request({ spawn: { character: 'held', rig: 'player' } });
    const other = await site.join('other');
    await site.watch(other, 1);
    assert.deepEqual(other.characters.map(({ name }) => name).sort(), ['c', 'through']);
    boss.simulateLink({});
    await site.settle(held);

    boss.simulateLink({ loss: 1 });
    boss.close();
    await site.until('the farewell has come', () => /viewer left.*other end closed/.test(site.log));

    assert.throws(() => other.simulateLink({ roundTrip: 150 }), /roundTrip must be from 0 to 10/);
    assert.throws(() => other.simulateLink({ loss: NaN }), /loss must be/);
    assert.throws(() => other.simulateLink({ delay: 1 } as object), /no field 'delay'/);
  }));
