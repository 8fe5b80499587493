// The arena's server. It starts posewired, controls its room, and serves the page.
import { type AddressInfo, isIPv6 } from 'node:net';
import { networkInterfaces } from 'node:os';
import { fileURLToPath } from 'node:url';
import { Daemon } from './daemon.js';
import { Match } from './match.js';
import { parseOptions, USAGE } from './options.js';
import { Room } from './room.js';
import { serveSite } from './site.js';
import { Visits } from './visits.js';

/** The build leaves the page and the assets beside this script. */
const PUBLIC = fileURLToPath(new URL('public', import.meta.url));

function fail(error: unknown, status: number): never {
  console.error(`arena: ${error instanceof Error ? error.message : String(error)}`);
  if (status === 2) console.error(USAGE);
  process.exit(status);
}

function inUrl(host: string): string {
  return isIPv6(host) ? `[${host}]` : host;
}

/** A wildcard stands for each of this machine's addresses. */
function reachable(host: string): string[] {
  if (host !== '0.0.0.0' && host !== '::') return [host];
  const addresses = Object.values(networkInterfaces()).flatMap((list) => list ?? []);
  return addresses.filter(({ family }) => family === 'IPv4').map(({ address }) => address);
}

async function run(options: ReturnType<typeof parseOptions>): Promise<void> {
  const site = await serveSite(PUBLIC, options.host, options.port);
  const daemon = await Daemon.start({
    program: options.daemon,
    assets: PUBLIC,
    websocket: `${inUrl(options.host)}:${options.roomPort}`,
  });
  try {
    const room = await Room.open(daemon);
    const visits = new Visits();
    const match = new Match(room, (news) => visits.tell(news));
    for (let bot = 0; bot < options.bots; ++bot) match.addBot();
    visits.accept(site, match, daemon);

    const interrupted = new Promise<undefined>((resolve) => {
      for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP'])
        process.on(name, () => resolve(undefined));
    });
    const { port } = site.address() as AddressInfo;
    const urls = reachable(options.host).map((host) => `  http://${inUrl(host)}:${port}/\n`);
    console.log(`Open this in a browser, once for each player:\n\n${urls.join('')}`);
    console.log(`Players also connect to port ${daemon.port}. Ctrl-C ends the game.`);
    const fault = await Promise.race([interrupted, room.lost, daemon.ended.then(() => 'it ended')]);
    if (fault) throw new Error(`lost posewired: ${fault}`);
  } finally {
    await daemon.stop();
  }
}

let options;
try {
  options = parseOptions(process.argv.slice(2));
} catch (error) {
  fail(error, 2);
}
if (options.help) console.log(USAGE);
else await run(options).catch((error: unknown) => fail(error, 1));
process.exit();
