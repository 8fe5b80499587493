import assert from 'node:assert/strict';
import type { ChildProcess } from 'node:child_process';
import { existsSync } from 'node:fs';
import { program, type Session } from './harness';

const SECRET = 'a-secret-for-these-tests';

/** A daemon with the room `lobby`, and the game's side of it, over HTTP. */
export class Daemon {
  private constructor(
    readonly process: ChildProcess,
    readonly address: string,
    private readonly admin: string,
    private readonly key: string,
  ) {}

  static async start(session: Session, flags: string[], listen = '127.0.0.1:0'): Promise<Daemon> {
    const key = session.path('key');
    if (!existsSync(key)) session.posewire('keygen', '-o', key);
    const args = ['--key-file', key, '--admin-secret-file', session.write('secret', SECRET)];
    args.push('--listen', listen, '--admin', '127.0.0.1:0', '--drain', '0', ...flags);
    const ready = /"listen":"(.*?)","admin":"(.*?)"/;
    const [process, address, admin] = await session.start(program('posewired'), args, ready);
    const daemon = new Daemon(process, address, admin, key);
    await daemon.call('PUT', '');
    return daemon;
  }

  get viewArguments(): string[] {
    return ['view', '--server', this.address, '--key-file', this.key, '--room', 'lobby'];
  }

  async call(method: string, path: string, body?: object): Promise<unknown> {
    const answer = await fetch(`http://${this.admin}/v1/rooms/lobby${path}`, {
      method,
      headers: { Authorization: `Bearer ${SECRET}` },
      body: body && JSON.stringify(body),
    });
    const text = await answer.text();
    assert.ok(answer.ok, text);
    return JSON.parse(text);
  }

  async send(...commands: object[]): Promise<void> {
    const answer = (await this.call('POST', '/commands', { commands })) as { refused: number };
    assert.equal(answer.refused, 0, JSON.stringify(answer));
  }

  /** The commands that would rebuild the room. */
  async state(): Promise<object[]> {
    return ((await this.call('GET', '/state')) as { commands: object[] }).commands;
  }

  async placeOf(character: string, joint: string): Promise<number[]> {
    const snapshot = await this.call('GET', `/characters/${character}`);
    return (snapshot as { joints: Record<string, number[]> }).joints[joint].slice(0, 3);
  }
}
