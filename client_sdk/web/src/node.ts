// The package's entry in Node.js, where fetch() reads no files, and a WebSocket is not a given.
import { randomFillSync } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import NodeWebSocket from 'ws';
import { platform } from './platform.js';

const fetchModule = platform.readModule;
platform.readModule = (url) => (/^https?:/.test(String(url)) ? fetchModule(url) : readFile(url));
platform.openSocket = (url) => new NodeWebSocket(url) as unknown as WebSocket;
platform.fillRandom = randomFillSync;

export * from './index.js';
