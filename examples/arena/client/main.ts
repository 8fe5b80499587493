// The arena's page. It shows the match at once, and gives the player a knight when asked.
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

async function start(): Promise<void> {
  const stage = new Stage();
  const [knight, sword] = await Promise.all(['knight.glb', 'sword.glb'].map(loadModel));
  const socket = new GameSocket();
  socket.onRefusal = socket.onClose = showAlert;
  const { client, id } = await connectToRoom(socket);
  const game = (globalThis.arena = new Game(stage, socket, client, id, { knight, sword }));
  client.on('state', () => {
    const cause = client.state === 'connected' ? undefined : client.closeReason?.message;
    if (socket.isOpen) showAlert(cause ? `Reconnecting: ${cause}` : '');
  });
  runLinkPanel(client, socket);
  offerToJoin((name) => socket.ask({ type: 'join', name }));

  requestAnimationFrame(function frame(now) {
    requestAnimationFrame(frame);
    game.frame(now);
  });
}

start().catch((error: unknown) => {
  showAlert(`The game cannot start: ${error instanceof Error ? error.message : String(error)}`);
});
