// The sliders that worsen the link, and what the client measures of it.
import type { Client } from 'posewire';
import type { GameSocket } from './connection.js';
import { element } from './dom.js';

const REFRESH_MS = 500;

function show(id: string, text: string): void {
  element(id, HTMLElement).textContent = text;
}

function releaseKeys(): void {
  const { activeElement: input } = document;
  if (input instanceof HTMLInputElement && input.type !== 'text') input.blur();
}

export function runLinkPanel(client: Client, game: GameSocket): void {
  const latency = element('latency', HTMLInputElement);
  const loss = element('loss', HTMLInputElement);
  const apply = () => {
    const roundTrip = latency.valueAsNumber / 1000;
    client.simulateLink({ roundTrip, loss: loss.valueAsNumber / 100 });
    game.simulateRoundTrip(roundTrip);
    show('latency-value', `${latency.value} ms`);
    show('loss-value', `${loss.value}%`);
  };
  latency.oninput = loss.oninput = apply;
  apply();

  // While a slider or a box has the focus, the arrows and Space are its own and not the knight's.
  addEventListener('click', releaseKeys);

  let last = { at: performance.now(), bytes: 0 };
  setInterval(() => {
    if (client.state !== 'connected') return;
    const { roundTrip, loss: lost, bytesReceived: bytes } = client.stats();
    const at = performance.now();
    show('round-trip', `${Math.round(1000 * roundTrip)} ms`);
    show('lost', `${Math.round(100 * lost)}%`);
    // The total starts again with each connection.
    show('rate', `${(Math.max(0, bytes - last.bytes) / (at - last.at)).toFixed(1)} kB/s`);
    last = { at, bytes };
  }, REFRESH_MS);
}
