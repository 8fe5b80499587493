// Serves the page's files. They are read once, so no request can name any other.
import { once } from 'node:events';
import { readdirSync, readFileSync } from 'node:fs';
import { createServer, type Server } from 'node:http';
import { extname, join } from 'node:path';

const TYPES: Record<string, string | undefined> = {
  '.css': 'text/css',
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript',
  '.wasm': 'application/wasm',
};

export async function serveSite(folder: string, host: string, port: number): Promise<Server> {
  const files = new Map(
    readdirSync(folder).map((name) => [name, readFileSync(join(folder, name))]),
  );
  const server = createServer(({ url = '' }, response) => {
    const name = url.split('?')[0].slice(1) || 'index.html';
    const type = TYPES[extname(name)] ?? 'application/octet-stream';
    const file = files.get(name);
    if (file) response.writeHead(200, { 'content-type': type, 'cache-control': 'no-cache' });
    else response.writeHead(404);
    response.end(file);
  });
  await once(server.listen(port, host), 'listening');
  return server;
}
