// Calls to `posewire view`, which all carry the secret from the page's own address.
import { Frame } from './frame';

export type Query = Record<string, string | number | boolean>;

const PATIENCE_MS = { GET: 5000, POST: 15000 };

/** Its message is for the user. */
export class Failure extends Error {}

async function call(method: 'GET' | 'POST', path: string, query: Query): Promise<ArrayBuffer> {
  const search = new URLSearchParams(location.search);
  for (const [name, value] of Object.entries(query)) search.set(name, String(value));
  let response: Response;
  let body: ArrayBuffer;
  try {
    const signal = AbortSignal.timeout(PATIENCE_MS[method]);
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

export type Action = 'play' | 'stop' | 'shove' | 'link' | 'mode';

export async function perform(action: Action, query: Query): Promise<void> {
  await call('POST', `/${action}`, query);
}
