import { App } from './app';
import { showProblem } from './panels/messages';

/** After a longer gap, as in a hidden tab, playback carries on from where it was. */
const LONGEST_FRAME_SECONDS = 0.25;

function run(app: App): void {
  let last = performance.now() / 1000;
  requestAnimationFrame(function tick(milliseconds) {
    requestAnimationFrame(tick);
    const now = milliseconds / 1000;
    app.tick(now, Math.min(Math.max(now - last, 0), LONGEST_FRAME_SECONDS));
    last = now;
  });
}

try {
  run(new App());
} catch (error) {
  showProblem(`This page needs WebGL 2, and could not start. ${String(error)}`);
  throw error;
}
