// The arena's server. It starts posewired, controls its room, and serves the page.
import { type AddressInfo, isIPv6 } from 'node:net';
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

async function run(options: ReturnType<typeof parseOptions>): Promise<void> {
  const interrupted = new Promise<undefined>((resolve) => {
    for (const name of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(name, () => resolve(undefined));
  });
  const host = isIPv6(options.host) ? `[${options.host}]` : options.host;
  const site = await serveSite(PUBLIC, options.host, options.port);
  const daemon = await Daemon.start({ program: options.daemon, assets: PUBLIC, host });
  try {
    const room = await Room.open(daemon);
    const visits = new Visits();
    const match = new Match(room, (news) => visits.tell(news));
    for (let bot = 0; bot < options.bots; ++bot) match.addBot();
    visits.accept(site, match, daemon);

    const { port } = site.address() as AddressInfo;
    console.log(`Open this in a browser, once for each player:\n\n  http://${host}:${port}/\n`);
    console.log('Ctrl-C ends the game.');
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
