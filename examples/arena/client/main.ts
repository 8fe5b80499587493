// The arena's page. It shows the match at once, and gives the player a knight when asked.
import type { Client } from 'posewire';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { connectToRoom, GameSocket } from './connection.js';
import { Game } from './game.js';
import { offerToJoin, showAlert } from './hud.js';
import { castShadows } from './knights.js';
import { runLinkPanel } from './link_panel.js';
import { Stage } from './stage.js';

declare global {
  /** For the browser's console, and for tests. */
  var arena: Game | undefined;
}

async function loadModel(file: string) {
  const model = await new GLTFLoader().loadAsync(file);
  castShadows(model.scene);
  return model;
}

/** Offers a seat once the room has been reached, and says so whenever it cannot be. */
function watchConnection(client: Client, socket: GameSocket): void {
  let hasConnected = false;
  const report = () => {
    const isConnected = client.state === 'connected';
    if (isConnected && !hasConnected) offerToJoin((name) => socket.ask({ type: 'join', name }));
    hasConnected ||= isConnected;
    const cause = isConnected ? undefined : client.closeReason?.message;
    const doing = client.state === 'closed' ? 'Disconnected' : 'Trying to reach the room';
    if (socket.isOpen) showAlert(cause ? `${doing}: ${cause}` : '');
  };
  client.on('state', report);
  // A first attempt that fails leaves the state as it was.
  setInterval(() => {
    if (client.state !== 'connected') report();
  }, 1000);
  report();
}

async function start(): Promise<void> {
  const stage = new Stage();
  const [knight, sword] = await Promise.all(['knight.glb', 'sword.glb'].map(loadModel));
  const socket = new GameSocket();
  socket.onRefusal = socket.onClose = showAlert;
  const { client, id } = await connectToRoom(socket);
  const game = (globalThis.arena = new Game(stage, socket, client, id, { knight, sword }));
  watchConnection(client, socket);
  runLinkPanel(client, socket);
  document.addEventListener('visibilitychange', () => {
    if (document.hidden) game.rest();
  });

  requestAnimationFrame(function frame(now) {
    requestAnimationFrame(frame);
    game.frame(now);
  });
}

start().catch((error: unknown) => {
  showAlert(`The game cannot start: ${error instanceof Error ? error.message : String(error)}`);
});
