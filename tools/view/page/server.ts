// Calls to `posewire view`, which all carry the secret from the page's own address.
import { Frame } from './frame';

export type Query = Record<string, string | number | boolean>;

const PATIENCE_MS = { frame: 5000, other: 60_000 };
const RETRY_MS = 1000;

/** Its message is for the user. */
export class Failure extends Error {}

async function call(method: 'GET' | 'POST', path: string, query: Query): Promise<ArrayBuffer> {
  const search = new URLSearchParams(location.search);
  for (const [name, value] of Object.entries(query)) search.set(name, String(value));
  let response: Response;
  let body: ArrayBuffer;
  try {
    const signal = AbortSignal.timeout(path === '/frame' ? PATIENCE_MS.frame : PATIENCE_MS.other);
    response = await fetch(`${path}?${search.toString()}`, { method, signal });
    body = await response.arrayBuffer();
  } catch {
    throw new Failure('Lost the connection to posewire view. Trying again.');
  }
  if (response.ok) return body;
  if (response.status !== 403) throw new Failure(new TextDecoder().decode(body));
  throw new Failure('posewire view has been restarted. Open the address that it printed.');
}

export async function fetchFrame(query: Query): Promise<Frame> {
  return new Frame(await call('GET', '/frame', query));
}

export async function fetchBytes(what: 'mesh' | 'solids', query: Query = {}): Promise<ArrayBuffer> {
  return call('GET', `/${what}`, query);
}

export async function fetchJson<Value>(what: 'clips' | 'events', query: Query): Promise<Value> {
  return JSON.parse(new TextDecoder().decode(await call('GET', `/${what}`, query))) as Value;
}

/** Keeps something up to date that is too large for frames, with one request at a time. */
export class Pull<Value> {
  private version?: string;
  private busy = false;

  constructor(private readonly take: (value: Value) => void) {}

  /** Call it with each frame. It fetches if the version is not the one that it has. */
  want(version: string, fetch: () => Promise<Value>): void {
    if (!this.busy && version !== this.version) void this.run(version, fetch);
  }

  private async run(version: string, fetch: () => Promise<Value>): Promise<void> {
    this.busy = true;
    try {
      this.take(await fetch());
      this.version = version;
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS)); // Frames will have said why.
    } finally {
      this.busy = false;
    }
  }
}

export type Action = 'play' | 'stop' | 'shove' | 'link' | 'mode' | 'cue';

export async function perform(action: Action, query: Query): Promise<void> {
  await call('POST', `/${action}`, query);
}
