// What each key does, for each kind of source.
import type { Shortcut } from './keys';
import type { EventBrowser } from './panels/event_browser';
import type { LinkPanel } from './panels/link_panel';
import type { Roster } from './panels/roster';
import type { Switch, Switches } from './panels/switches';
import type { Transport } from './panels/transport';
import type { Stage } from './picture/stage';
import type { About } from './protocol';

const ORBIT_STEP = 0.1;
const ZOOM_STEP = 1.12;

export interface Controls {
  stage: Stage;
  roster: Roster;
  transport: Transport;
  switches: Switches;
  link: LinkPanel;
  events: EventBrowser;
  shove: () => void;
  escape: () => void;
}

export function shortcutsFor(kind: About['kind'], controls: Controls): Shortcut[] {
  const { stage, roster, transport, switches, link, events, shove, escape } = controls;
  const orbit =
    (around: number, down: number, zoom = 1) =>
    () =>
      stage.camera.nudge(around * ORBIT_STEP, down * ORBIT_STEP, zoom);
  const step = (count: number) => (event: KeyboardEvent) =>
    transport.step(event.shiftKey ? 10 * count : count);
  const flip = (key: string, name: Switch, help: string) => ({
    keys: { [key]: () => switches.flip(name) },
    help,
  });
  const timed: Shortcut[] = [
    { keys: { ' ': () => transport.toggle() }, help: 'Play or pause' },
    { keys: { arrowleft: step(-1), arrowright: step(1) }, help: 'Step; ten with Shift' },
    { keys: { t: () => transport.clock.focus() }, help: 'Type a time' },
  ];
  const ofKind: Record<About['kind'], Shortcut[]> = {
    room: [
      { keys: { x: shove }, help: 'Shove the selection away from the camera' },
      { keys: { m: () => link.switchMode() }, help: 'Switch between joints and hybrid' },
      flip('g', 'ghosts', 'Ghosts'),
      flip('o', 'solids', 'Solids'),
      flip('i', 'targets', 'IK targets'),
    ],
    file: [...timed, flip('r', 'original', 'The source of a retargeted clip')],
    recording: [
      ...timed,
      {
        keys: { ',': () => events.step(-1), '.': () => events.step(1) },
        help: 'Previous or next event',
      },
    ],
  };
  return [
    {
      keys: { '[': () => roster.list.step(-1), ']': () => roster.list.step(1) },
      help: `Previous or next ${kind === 'file' ? 'clip' : 'character'}`,
    },
    { keys: { '/': () => roster.filter.focus() }, help: 'Filter the list' },
    { keys: { escape }, help: 'Deselect' },
    ...ofKind[kind],
    flip('v', 'meshes', 'Meshes, or else bodies'),
    flip('b', 'skeleton', 'Bones'),
    flip('h', 'shapes', 'Hit shapes'),
    { keys: { w: orbit(0, -1), a: orbit(-1, 0), s: orbit(0, 1), d: orbit(1, 0) }, help: 'Orbit' },
    { keys: { e: orbit(0, 0, 1 / ZOOM_STEP), q: orbit(0, 0, ZOOM_STEP) }, help: 'Zoom in or out' },
    { keys: { f: () => stage.frame() }, help: 'Frame the selection, or everything' },
    flip('c', 'follow', 'Follow the selection'),
  ];
}
