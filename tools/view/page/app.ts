// Holds the selection, asks for frames, and hands each to the picture and the panels.
import { Vector3 } from 'three';
import { byId, element, setPressed, setText } from './dom';
import { type Character, type Frame, jointPosition, type Pose } from './frame';
import { Inspector } from './inspector';
import { listenForKeys, type Shortcut } from './keys';
import { LinkPanel } from './link_panel';
import { showProblem, showToast, showWarnings } from './messages';
import type { About, Catalog, State } from './protocol';
import { Roster } from './roster';
import { type Action, Failure, fetchFrame, perform, type Query } from './server';
import { Shape } from './shape';
import type { Hit } from './solids';
import { Stage } from './stage';
import { Transport } from './transport';

// In seconds.
const DETAILS_INTERVAL = 0.08;
const IDLE_INTERVAL = 0.25;
const RETRY_INTERVAL = 0.5;
const CLIP_STEP = 1 / 30;

const ORBIT_STEP = 0.1;
const ZOOM_STEP = 1.12;

type Switch = 'follow' | 'ghosts' | 'skeleton';

export class App {
  private readonly stage = new Stage(byId('canvas', HTMLCanvasElement), (hit) => this.pick(hit));
  private readonly transport = new Transport();
  private readonly roster = new Roster((name) => this.choose(name));
  private readonly link = new LinkPanel((action, query) => this.act(action, query));
  private readonly inspector = new Inspector({
    play: (query) => this.command('play', query),
    stop: (track) => this.command('stop', { track }),
    shove: () => this.shove(),
    chooseJoint: (name) => this.select(this.character, name),
  });

  private about?: About;
  private cast: Character[] = [];
  private frame?: Frame;
  private poses: Pose[] = [];
  /** What the ground and the camera were last fitted to. */
  private staged?: { clip?: string; reloads?: number; rig?: string };

  private clip = '';
  private character?: string;
  private joint?: string;
  private readonly switches = { follow: true, ghosts: true, skeleton: false };

  private asking = false;
  private lastQuery = '';
  private askedAt = -Infinity;
  private detailedAt = -Infinity;
  private retryAt = 0;

  constructor() {
    for (const name of ['follow', 'ghosts', 'skeleton'] as const) {
      element(name).addEventListener('click', () => this.flip(name));
    }
    element('frame').addEventListener('click', () => this.stage.frame());
    this.select(undefined);
  }

  /** Call for each frame of the display. Times are seconds. */
  tick(now: number, elapsed: number): void {
    this.transport.advance(elapsed);
    this.ask(now);
    this.stage.advance(elapsed);
  }

  // Frames are pulled one at a time, so a slow page gets fewer and never falls behind.
  private ask(now: number): void {
    if (this.asking || now < this.retryAt) return;
    const { clip, character = '', transport, switches } = this;
    const query = { clip, character, time: transport.time, ghosts: switches.ghosts };
    const text = JSON.stringify([query, this.joint]);
    const moving = this.about?.kind === 'room' || transport.isMoving;
    if (!moving && text === this.lastQuery && now - this.askedAt < IDLE_INTERVAL) return;
    const details = !moving || now - this.detailedAt >= DETAILS_INTERVAL;
    if (details) this.detailedAt = now;
    this.lastQuery = text;
    this.askedAt = now;
    void this.fetch({ ...query, details, version: this.frame?.state.version ?? '' });
  }

  private async fetch(query: Query): Promise<void> {
    this.asking = true;
    try {
      const frame = await fetchFrame(query);
      this.take(frame, query.clip === this.clip);
    } catch (error) {
      this.retryAt = performance.now() / 1000 + RETRY_INTERVAL;
      if (!(error instanceof Failure)) throw error;
      this.report(error.message);
    } finally {
      this.asking = false;
    }
  }

  private take(frame: Frame, ofChosenClip: boolean): void {
    const { state } = frame;
    const before = this.frame;
    this.frame = frame;
    if (state.catalog) this.takeCatalog(state.catalog);
    if (!before?.looksLike(frame)) {
      this.poses = frame.poses(this.cast);
      this.showPoses();
    }
    if (ofChosenClip) this.fitStage(state);
    if (state.link) this.link.show(state.link, this.askedAt);
    this.showDetails(state);
    this.report(state.problem);
  }

  private takeCatalog({ about, rigs, characters }: Catalog): void {
    const first = !this.about;
    this.about = about;
    const shapes = rigs.map((rig) => new Shape(rig));
    this.cast = characters.map(({ name, rig }) => ({ name, shape: shapes[rig] }));
    if (first) this.dress(about);
    if (about.kind !== 'room') showWarnings(about.warnings);
    if (about.kind === 'file') {
      const clips = about.clips.map(({ name, duration }) => ({
        name,
        note: duration > 0 ? `${duration.toFixed(2)} s` : '',
      }));
      this.roster.show('Clips', clips);
      this.character = this.cast[0].name;
    } else {
      const cast = this.cast.map(({ name, shape }) => ({ name, note: shape.rig.name }));
      this.roster.show('Characters', cast);
    }
  }

  /** Sets the page up for its kind of source. */
  private dress(about: About): void {
    document.body.dataset.kind = about.kind;
    document.title = `${about.title} · Posewire`;
    setText(element('title'), about.title);
    setText(element('subtitle'), about.kind === 'room' ? about.server : about.kind);
    listenForKeys(this.shortcuts(about.kind));
    if (about.kind !== 'recording') return;
    const { start, end, tickRate } = about;
    this.transport.setStretch({ start, end, step: 1 / tickRate, markers: [] });
  }

  /** Acts on the first characters, and whenever a file's clip changes or is reloaded. */
  private fitStage({ clip: name, reloads }: State): void {
    const { staged } = this;
    if (this.poses.length === 0 || (staged && staged.clip === name && staged.reloads === reloads)) {
      return;
    }
    this.staged = { clip: name, reloads, rig: this.character };
    if (staged && staged.reloads !== reloads) showToast('Reloaded', 'good');
    const clips = this.about?.kind === 'file' ? this.about.clips : [];
    const clip = clips.find((each) => each.name === name);
    if (clip) {
      const { duration, markers } = clip;
      this.clip = clip.name;
      this.roster.list.setChosen(clip.name);
      this.transport.setStretch({ start: 0, end: duration, step: CLIP_STEP, markers });
    }
    this.stage.setGround(clip?.floor);
    setText(element('scale'), `Grid ${this.stage.cell}${clip ? '' : ' m'}`);
    if (!staged || staged.rig !== this.character) this.stage.frame(!staged);
  }

  private selected(): { pose?: Pose; joint?: number } {
    const pose = this.poses.find(({ character }) => character.name === this.character);
    const joint = pose?.character.shape.rig.joints.findIndex(({ name }) => name === this.joint);
    return { pose, joint: joint === -1 ? undefined : joint };
  }

  private showPoses(): void {
    const { character, switches } = this;
    const { joint } = this.selected();
    this.stage.show(this.poses, { character, joint, skeleton: switches.skeleton });
  }

  private showDetails({ details }: State): void {
    const { pose, joint } = this.selected();
    if (!pose) {
      const absent = this.character && `${this.character} is not here now.`;
      const empty = this.poses.length === 0 && 'There are no characters.';
      const hint = 'Select a character to see its tracks, joints and events.';
      this.inspector.showNothing(absent ?? (empty || hint));
    } else if (details?.character === pose.character.name) {
      const locate = (index: number) => ({
        index,
        position: jointPosition(pose, index, new Vector3()),
      });
      this.inspector.show(details, pose.character, joint === undefined ? joint : locate(joint));
    }
  }

  private report(problem?: string): void {
    showProblem(problem);
    element('health').classList.toggle('bad', problem !== undefined);
  }

  private choose(name: string): void {
    if (this.about?.kind === 'file') {
      this.clip = name;
      this.transport.seek(0);
      this.roster.list.setChosen(name);
    } else {
      this.select(name);
      if (this.switches.follow) this.stage.frame();
    }
  }

  // A first click selects a character, and a second one of its joints.
  private pick(hit?: Hit): void {
    const { pose } = this.selected();
    if (!hit) this.select(this.about?.kind === 'file' ? this.character : undefined);
    else if (hit.character !== pose?.character.name) this.choose(hit.character);
    else this.select(hit.character, pose.character.shape.rig.joints[hit.joint].name);
  }

  private select(character: string | undefined, joint?: string): void {
    this.character = character;
    this.joint = joint;
    this.detailedAt = -Infinity;
    if (this.about?.kind !== 'file') this.roster.list.setChosen(character);
    this.showPoses();
  }

  private escape(): void {
    if (document.activeElement?.matches('input, select')) element('canvas').focus();
    else if (this.joint !== undefined) this.select(this.character);
    else this.pick(undefined);
  }

  private flip(name: Switch): void {
    this.switches[name] = !this.switches[name];
    setPressed(element(name), this.switches[name]);
    this.stage.follows = this.switches.follow;
    this.showPoses();
  }

  private shove(): void {
    const { x, y, z } = this.stage.heading();
    this.command('shove', { joint: this.joint ?? '', x, y, z });
  }

  private command(action: Action, query: Query): void {
    const { character } = this;
    if (character !== undefined) void this.act(action, { character, ...query });
  }

  private async act(action: Action, query: Query): Promise<void> {
    try {
      await perform(action, query);
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      showToast(error.message, 'bad');
    }
  }

  private shortcuts(kind: About['kind']): Shortcut[] {
    const { stage, roster, transport } = this;
    const orbit =
      (around: number, down: number, zoom = 1) =>
      () =>
        stage.camera.nudge(around * ORBIT_STEP, down * ORBIT_STEP, zoom);
    const step = (count: number) => (event: KeyboardEvent) =>
      transport.step(event.shiftKey ? 10 * count : count);
    const live: Shortcut[] = [
      { keys: { x: () => this.shove() }, help: 'Shove the selection away from the camera' },
      { keys: { g: () => this.flip('ghosts') }, help: 'Ghosts' },
      { keys: { m: () => this.link.switchMode() }, help: 'Switch between joints and hybrid' },
    ];
    const timed: Shortcut[] = [
      { keys: { ' ': () => transport.toggle() }, help: 'Play or pause' },
      { keys: { arrowleft: step(-1), arrowright: step(1) }, help: 'Step; ten with Shift' },
    ];
    return [
      {
        keys: { '[': () => roster.list.step(-1), ']': () => roster.list.step(1) },
        help: `Previous or next ${kind === 'file' ? 'clip' : 'character'}`,
      },
      { keys: { '/': () => roster.filter.focus() }, help: 'Filter the list' },
      { keys: { escape: () => this.escape() }, help: 'Deselect' },
      ...(kind === 'room' ? live : timed),
      { keys: { w: orbit(0, -1), a: orbit(-1, 0), s: orbit(0, 1), d: orbit(1, 0) }, help: 'Orbit' },
      {
        keys: { e: orbit(0, 0, 1 / ZOOM_STEP), q: orbit(0, 0, ZOOM_STEP) },
        help: 'Zoom in or out',
      },
      { keys: { f: () => stage.frame() }, help: 'Frame the selection, or everything' },
      { keys: { c: () => this.flip('follow') }, help: 'Follow the selection' },
      { keys: { b: () => this.flip('skeleton') }, help: 'Show bones through boxes' },
    ];
  }
}
