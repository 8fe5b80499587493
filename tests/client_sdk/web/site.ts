// A real daemon on loopback, and clients of the installed package that are updated as a game would.
import assert from 'node:assert/strict';
import { type ChildProcess, execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Character, Client, type ClientOptions } from 'posewire';

/** Generous, for a loaded machine. Only a failing test waits this long. */
const PATIENCE_MS = 90_000;
const FRAME_MS = 16;
const SECRET = 'a-secret-for-these-tests';

type Maybe<T> = T | false | undefined;
type Role = 'viewer' | 'owner' | 'controller';
type Extras = Pick<ClientOptions, 'mode' | 'tolerance' | 'budget' | 'freshToken'>;

export const program = (name: string) =>
  resolve(process.env.POSEWIRE_BIN ?? 'build/release/bin', name);

/** Nothing, where there is no corpus. */
export function corpusFile(name: string): string | undefined {
  const folder = process.env.POSEWIRE_CORPUS;
  const file = folder ? resolve(folder, name) : undefined;
  return file && existsSync(file) ? file : undefined;
}

export class Site {
  url = '';
  log = '';
  readonly clients = new Set<Client>();
  /** Runs before the clients' updates. */
  onFrame: (() => void) | undefined;

  private readonly folder = mkdtempSync(join(tmpdir(), 'posewire-web-'));
  private readonly cleanups: (() => unknown)[] = [];
  private daemon: ChildProcess | undefined;
  private admin = '';

  static async run<T>(body: (site: Site) => Promise<T>): Promise<T> {
    const site = new Site();
    try {
      return await body(site);
    } finally {
      await site.stop();
      for (const cleanup of site.cleanups.reverse()) await cleanup();
      for (const client of site.clients) client.close();
      rmSync(site.folder, { recursive: true });
    }
  }

  path(name: string): string {
    return join(this.folder, name);
  }

  write(name: string, content: string | Uint8Array): string {
    writeFileSync(this.path(name), content);
    return this.path(name);
  }

  defer(cleanup: () => unknown): void {
    this.cleanups.push(cleanup);
  }

  /** With the sample hero and its set, besides whatever the flags name. */
  async start(...flags: string[]): Promise<void> {
    const key = this.path('key');
    if (!existsSync(key)) execFileSync(program('posewire'), ['keygen', '-o', key]);
    const any = '127.0.0.1:0';
    const all = [
      ...['--listen', any, '--admin', any, '--websocket', any, '--drain', '0', '--key-file', key],
      ...['--admin-secret-file', this.write('secret', SECRET)],
      ...['--assets', 'examples/sets/player.json', ...flags],
    ];
    const daemon = spawn(program('posewired'), all, { stdio: ['ignore', 'pipe', 'pipe'] });
    this.daemon = daemon;
    daemon.stderr.on('data', (text) => (this.log += String(text)));
    for await (const line of createInterface(daemon.stdout)) {
      const { admin, websocket } = JSON.parse(line) as Record<string, string>;
      this.admin = `http://${admin}`;
      this.url = `${flags.includes('--websocket-key-file') ? 'wss' : 'ws'}://${websocket}`;
      return;
    }
    assert.fail(`posewired did not start: ${this.log}`);
  }

  signal(signal: NodeJS.Signals): void {
    this.daemon?.kill(signal);
  }

  async stop(): Promise<void> {
    const { daemon } = this;
    if (daemon?.exitCode !== null || daemon.signalCode !== null) return;
    daemon.kill();
    await once(daemon, 'exit');
  }

  /** A request about the room. */
  async call(route: string, body?: unknown): Promise<Response> {
    const response = await fetch(`${this.admin}/v1/rooms/default/${route}`, {
      method: body ? 'POST' : 'GET',
      headers: { authorization: `Bearer ${SECRET}` },
      body: JSON.stringify(body),
    });
    if (!response.ok) assert.fail(await response.text());
    return response;
  }

  async json<T>(route: string, body?: unknown): Promise<T> {
    return (await (await this.call(route, body)).json()) as T;
  }

  /** Over HTTP, and so with the names that JSON uses. All must be applied. */
  async command(...commands: object[]): Promise<void> {
    const answer = await this.json<{ refused: number }>('commands', { commands });
    assert.equal(answer.refused, 0, JSON.stringify(answer));
  }

  async metric(name: string): Promise<number> {
    const text = await (await fetch(`${this.admin}/metrics`)).text();
    return Number(new RegExp(`^posewire_${name} (.*)`, 'm').exec(text)?.[1]);
  }

  async token(name: string, role: Role = 'viewer', timeout = 60): Promise<string> {
    return (await this.json<{ token: string }>('tokens', { name, role, timeout, lifetime: 120 }))
      .token;
  }

  async connect(options: ClientOptions): Promise<Client> {
    const client = await Client.connect(options);
    this.clients.add(client);
    return client;
  }

  async join(name: string, role: Role = 'viewer', extras: Extras = {}): Promise<Client> {
    const token = await this.token(name, role);
    const client = await this.connect({ url: this.url, token, ...extras });
    await this.until(`${name} has connected`, () => client.state !== 'connecting');
    assert.ifError(client.closeReason);
    return client;
  }

  /** Runs frames until `holds` gives something. */
  async until<T>(what: string, holds: () => Maybe<T> | Promise<Maybe<T>>): Promise<T> {
    const deadline = Date.now() + PATIENCE_MS;
    for (;;) {
      this.onFrame?.();
      for (const client of this.clients) client.update();
      const result = await holds();
      if (result) return result;
      assert.ok(Date.now() < deadline, `gave up waiting until ${what}\n${this.log}`);
      await sleep(FRAME_MS);
    }
  }

  /** Runs frames until the promise has settled. */
  async settle<T>(promise: Promise<T>): Promise<T> {
    let isSettled = false;
    const note = () => (isSettled = true);
    promise.then(note, note);
    await this.until('a promise has settled', () => isSettled);
    return promise;
  }

  sight(client: Client, name: string): Promise<Character> {
    return this.until(`${name} is in sight`, () => client.find(name));
  }

  /** Runs frames until the client has shown this much more of the room's time. */
  async watch(client: Client, seconds: number): Promise<void> {
    const goal = client.time + seconds;
    await this.until(`${seconds} s have been shown`, () => client.time >= goal);
  }
}

export function assertNear(actual: ArrayLike<number>, wanted: ArrayLike<number>, within: number) {
  assert.equal(actual.length, wanted.length);
  for (let index = 0; index < wanted.length; ++index) {
    const message = `at ${index}, ${actual[index]} is not within ${within} of ${wanted[index]}`;
    assert.ok(Math.abs(actual[index] - wanted[index]) <= within, message);
  }
}
