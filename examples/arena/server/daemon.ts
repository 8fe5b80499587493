// Runs posewired beside the game, and asks it for tokens. Its key and its admin secret are made for
// this run, and stay on this machine.
import { type ChildProcess, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';

const ROOM = 'arena';
const SETTINGS = `
[rooms.${ROOM}]
tick_rate = 60
ground = 0
# Enough to rewind to what a player saw at the sliders' worst.
history = 2
# A run, and a drop from the terrace, with a little to spare.
owner_max_move_speed = 12
# A page poses no joints, and plays nothing fast.
owner_max_reach = 0
owner_max_speed = 1.5
`;

export interface DaemonOptions {
  program: string;
  /** The folder that has the knight's set and the sword. */
  assets: string;
  /** HOST:PORT for the WebSocket listener. */
  websocket: string;
}

export class Daemon {
  private constructor(
    private readonly child: ChildProcess,
    /** Settles when the process has ended. */
    readonly ended: Promise<void>,
    private readonly secret: string,
    private readonly addresses: { admin: string; websocket: string },
  ) {}

  static async start({ program, assets, websocket }: DaemonOptions): Promise<Daemon> {
    const folder = await mkdtemp(join(tmpdir(), 'posewire-arena-'));
    const secret = randomBytes(32).toString('hex');
    await writeFile(join(folder, 'secret'), secret);
    await writeFile(join(folder, 'settings.toml'), SETTINGS);
    const flags = [
      ['--config', join(folder, 'settings.toml'), '--admin-secret-file', join(folder, 'secret')],
      ['--assets', join(assets, 'knight.json'), '--assets', join(assets, 'sword.glb')],
      ['--listen', '127.0.0.1:0', '--admin', '127.0.0.1:0', '--websocket', websocket],
      ['--drain', '0', '--log-level', 'error'],
    ];
    // Ctrl-C does not reach it, so that the game stops first, but it ends if the game is killed.
    const child = spawn('setpriv', ['--pdeathsig', 'TERM', program, ...flags.flat()], {
      stdio: ['ignore', 'pipe', 'inherit'],
      detached: true,
    });
    child.on('error', (error) => console.error(`arena: ${error.message}`));
    const ended = new Promise<void>((resolve) => child.on('close', () => resolve()));
    try {
      for await (const line of createInterface(child.stdout)) {
        child.stdout.resume();
        return new Daemon(child, ended, secret, JSON.parse(line) as Daemon['addresses']);
      }
      throw new Error(`${program} did not start`);
    } finally {
      // It has read them by now.
      await rm(folder, { recursive: true });
    }
  }

  get url(): string {
    return `ws://${this.addresses.websocket}`;
  }

  get port(): number {
    return Number(new URL(this.url).port);
  }

  /** It opens one connection, which lasts through half a minute of silence. */
  async token(name: string, role: 'owner' | 'controller'): Promise<string> {
    const response = await fetch(`http://${this.addresses.admin}/v1/rooms/${ROOM}/tokens`, {
      method: 'POST',
      headers: { authorization: `Bearer ${this.secret}` },
      body: JSON.stringify({ name, role, timeout: 30 }),
    });
    if (!response.ok) throw new Error(`posewired gave no token: ${await response.text()}`);
    return ((await response.json()) as { token: string }).token;
  }

  stop(): Promise<void> {
    this.child.kill();
    return this.ended;
  }
}
