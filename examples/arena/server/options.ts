// The command line.
import { isIP } from 'node:net';
import { parseArgs } from 'node:util';
import { SEATS } from './match.js';

export const USAGE = `usage: ./dev play [OPTION...]

  --bots COUNT     how many knights play themselves; 4 by default
  --host ADDRESS   the IP address to listen on; 127.0.0.1 by default
  --port PORT      the page's port; any free one by default
  --room-port PORT the port of the daemon's WebSocket; any free one by default
  --daemon FILE    the posewired to run`;

function wholeNumber(flag: string, text: string, most: number): number {
  if (/^\d+$/.test(text) && Number(text) <= most) return Number(text);
  throw new Error(`${flag} must be a whole number from 0 to ${most}, not '${text}'`);
}

export function parseOptions(args: string[]) {
  const text = { type: 'string' } as const;
  const flag = { type: 'boolean', short: 'h' } as const;
  const options = {
    bots: text,
    host: text,
    port: text,
    'room-port': text,
    daemon: text,
    help: flag,
  };
  const { values } = parseArgs({ args, options });
  const { bots = '4', host = '127.0.0.1', port = '0', daemon = 'posewired', help } = values;
  if (!isIP(host)) throw new Error(`--host must be an IP address, not '${host}'`);
  return {
    // One seat is kept for a player.
    bots: wholeNumber('--bots', bots, SEATS - 1),
    port: wholeNumber('--port', port, 65535),
    roomPort: wholeNumber('--room-port', values['room-port'] ?? '0', 65535),
    host,
    daemon,
    help,
  };
}
