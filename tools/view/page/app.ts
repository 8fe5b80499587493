// Holds the selection, asks for frames, and hands each to the picture and the panels.
import { Vector3 } from 'three';
import { type Bookmark, keepBookmark } from './bookmark';
import { byId, element, setText } from './dom';
import { type Character, type Frame, jointPosition, type Pose, recast } from './frame';
import { FramePump } from './frame_pump';
import { listenForKeys } from './keys';
import { EventBrowser } from './panels/event_browser';
import { Inspector } from './panels/inspector';
import { LinkPanel } from './panels/link_panel';
import { clearToast, showProblem, showRemarks, showToast, showWarnings } from './panels/messages';
import { Roster } from './panels/roster';
import { SetPanel } from './panels/set_panel';
import { Switches } from './panels/switches';
import { Transport } from './panels/transport';
import type { Hit } from './picture/solids';
import { Stage } from './picture/stage';
import type { About, Catalog, RecordedEvent, State, Take } from './protocol';
import { type Action, Failure, fetchBytes, perform, Pull, type Query } from './server';
import { shortcutsFor } from './shortcuts';

function noteOn(take: Take): string {
  if (take.kind !== 'clip') return take.kind;
  return take.duration > 0 ? `${take.duration.toFixed(2)} s` : '';
}

export class App {
  private readonly saved: Partial<Bookmark> = keepBookmark(() => this.bookmark());
  /** Tells this page's blend or machine from those of others. */
  private readonly page = crypto.randomUUID();
  private readonly pump = new FramePump(this.take.bind(this), showProblem);

  private readonly stage = new Stage(byId('canvas', HTMLCanvasElement), (hit) => this.pick(hit));
  private readonly solids = new Pull<ArrayBuffer>((bytes) => this.stage.setSolids(bytes));
  private readonly switches = new Switches(this.saved.switches, () => this.showPoses());
  private readonly transport = new Transport();
  private readonly roster = new Roster((name) => this.choose(name));
  private readonly link = new LinkPanel((action, query) => this.act(action, query));
  private readonly events = new EventBrowser(this.transport, (event) => this.goTo(event));
  private readonly set = new SetPanel(new Map(this.saved.parameters), (query) => this.cue(query));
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
  /** What the ground, the camera and the panels were last fitted to. */
  private staged?: { clip?: string; reloads?: number; cast: string };
  /** The time of an event, whose character is framed once the frame of that time has come. */
  private framesAt?: number;

  private clip = this.saved.clip ?? '';
  private character?: string;
  private joint?: string;

  constructor() {
    element('frame').addEventListener('click', () => this.stage.frame());
    this.transport.isPlaying = this.saved.isPlaying ?? true;
    this.transport.time = this.saved.time ?? 0;
    this.select(this.saved.character, this.saved.joint);
  }

  /** Call for each frame of the display. Times are seconds. */
  tick(now: number, elapsed: number): void {
    const { clip, character = '', page, transport } = this;
    transport.advance(elapsed);
    const { ghosts, shapes, solids, targets, original } = this.switches.on;
    const extras = { ghosts, shapes, solids, targets, original, ...this.set.query };
    const isMoving = this.about?.kind === 'room' || transport.isMoving;
    this.pump.ask({ clip, character, page, time: transport.time, ...extras }, isMoving, now);
    this.stage.advance(elapsed);
  }

  private get takes(): Take[] {
    return this.about?.kind === 'file' ? this.about.clips : [];
  }

  private bookmark(): Bookmark {
    const { clip, character, joint, transport } = this;
    return {
      clip,
      character,
      joint,
      time: transport.time,
      isPlaying: transport.isPlaying,
      switches: this.switches.on,
      parameters: [...this.set.values],
      orbit: this.staged && this.stage.camera.orbit,
    };
  }

  private take(frame: Frame, query: Query, askedAt: number): void {
    const { state } = frame;
    const before = this.frame;
    this.frame = frame;
    showProblem(state.problem);
    if (state.catalog) this.takeCatalog(state.catalog);
    if (!before?.looksLike(frame)) {
      this.poses = frame.poses(this.cast);
      this.showPoses();
    }
    if (query.clip === this.clip) this.fitStage(state);
    if (query.time === this.framesAt) {
      this.framesAt = undefined;
      if (this.selected().pose) this.stage.frame();
    }
    if (state.link) this.link.show(state.link, askedAt);
    if (state.events !== undefined) this.events.update(state.events);
    if (state.solids) this.solids.want(String(state.solids), () => fetchBytes('solids'));
    if (state.rehearsal && state.clip === this.staged?.clip) {
      this.set.show(state.rehearsal);
      this.transport.showPhase(state.rehearsal.phase);
    }
    this.showDetails(state);
    const original = this.about?.kind === 'file' ? this.cast.at(1) : undefined;
    const caption = original
      ? [`Its source, ${original.name}, is scaled and moved to stay beside it.`]
      : [];
    showRemarks([...caption, ...(state.remarks ?? []), ...this.stage.avatars.remarks]);
  }

  private takeCatalog(catalog: Catalog): void {
    const { about } = catalog;
    if (!this.about) this.dress(about);
    this.about = about;
    this.cast = recast(this.cast, catalog);
    this.stage.avatars.setCast(this.cast);
    element('meshes').hidden = !catalog.rigs.some(({ mesh }) => mesh);
    showWarnings(about.warnings);
    if (about.kind === 'file') {
      const entries = about.clips.map((take) => ({ name: take.name, note: noteOn(take) }));
      this.roster.show('Clips', entries);
      this.character = this.cast.at(0)?.name;
    } else {
      const entries = this.cast.map(({ name, shape }) => ({ name, note: shape.rig.name }));
      this.roster.show('Characters', entries);
    }
  }

  /** Sets the page up for its kind of source. */
  private dress(about: About): void {
    document.body.dataset.kind = about.kind;
    document.title = `${about.title} · Posewire`;
    setText(element('title'), about.title);
    setText(element('subtitle'), about.kind === 'room' ? about.server : about.kind);
    const { stage, roster, transport, switches, link, events } = this;
    const acts = { shove: () => this.shove(), escape: () => this.escape() };
    const controls = { stage, roster, transport, switches, link, events, ...acts };
    listenForKeys(shortcutsFor(about.kind, controls));
    if (about.kind !== 'recording') return;
    transport.setStretch({ start: about.start, end: about.end, step: 1 / about.tickRate });
  }

  /** Acts on the first characters, and whenever a file's clip changes or is reloaded. */
  private fitStage({ clip, reloads }: State): void {
    const { staged, stage } = this;
    const cast = clip === undefined ? '' : JSON.stringify(this.cast.map(({ name }) => name));
    const isAsStaged =
      staged?.clip === clip && staged?.reloads === reloads && staged?.cast === cast;
    if (this.poses.length === 0 || isAsStaged) return;
    this.staged = { clip, reloads, cast };
    if (staged && staged.reloads !== reloads) showToast('Reloaded', 'good');
    const take = this.takes.find(({ name }) => name === clip);
    if (take) this.showTake(take);
    stage.setGround(take?.floor);
    setText(element('scale'), `Grid ${stage.ground.cell}${take ? '' : ' m'}`);
    if (!staged) stage.frameFirst(take?.heading ?? 0, this.saved.orbit);
    else if (staged.cast !== cast) stage.frame();
  }

  private showTake(take: Take): void {
    const { transport } = this;
    this.clip = take.name;
    this.roster.list.setChosen(take.name);
    this.set.setGraph(take.kind === 'clip' ? undefined : take, this.takes);
    document.body.dataset.take = take.kind;
    element('original').hidden = take.kind !== 'clip' || take.original === undefined;
    if (take.kind !== 'clip') {
      transport.setEndless(take.kind === 'blend' ? (phase) => this.cue({ phase }) : undefined);
      return;
    }
    transport.setStretch({ start: 0, end: take.duration, step: take.frame });
    transport.setMarks(
      take.markers.map(({ name, time }) => ({
        time,
        kind: 'marker',
        label: name,
        choose: () => transport.stopAt(time),
      })),
    );
  }

  private selected(): { pose?: Pose; joint?: number } {
    const pose = this.poses.find(({ character }) => character.name === this.character);
    const joint = pose?.character.shape.rig.joints.findIndex(({ name }) => name === this.joint);
    return { pose, joint: joint === -1 ? undefined : joint };
  }

  private showPoses(): void {
    const selection = { character: this.character, joint: this.selected().joint };
    const together = this.about?.kind === 'file';
    this.stage.show(this.poses, { ...this.switches.on, ...selection, together });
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

  private choose(name: string): void {
    clearToast();
    if (this.about?.kind === 'file') {
      this.clip = name;
      this.transport.seek(0);
      this.roster.list.setChosen(name);
    } else {
      this.select(name);
      if (this.switches.on.follow) this.stage.frame();
    }
  }

  private goTo({ time, character }: RecordedEvent): void {
    this.transport.stopAt(time);
    this.select(character, character === this.character ? this.joint : undefined);
    if (this.switches.on.follow) this.framesAt = this.transport.time;
  }

  // A first click selects a character, and a second one of its joints.
  private pick(hit?: Hit): void {
    const { pose } = this.selected();
    if (hit && hit.character === pose?.character.name) {
      this.select(hit.character, pose.character.shape.rig.joints[hit.joint].name);
    } else if (this.about?.kind === 'file') {
      this.select(this.character);
    } else if (hit) {
      this.choose(hit.character);
    } else {
      this.select(undefined);
    }
  }

  private select(character: string | undefined, joint?: string): void {
    if (character !== this.character) clearToast();
    this.character = character;
    this.joint = joint;
    this.pump.hurry();
    if (this.about?.kind !== 'file') this.roster.list.setChosen(character);
    this.showPoses();
  }

  private escape(): void {
    if (document.activeElement?.matches('input, select')) element('canvas').focus();
    else if (this.joint !== undefined) this.select(this.character);
    else this.pick(undefined);
  }

  private shove(): void {
    const { x, y, z } = this.stage.heading();
    this.command('shove', { joint: this.joint ?? '', x, y, z });
  }

  private cue(query: Query): void {
    void this.act('cue', { page: this.page, ...query });
  }

  private command(action: Action, query: Query): void {
    const { character } = this;
    if (character !== undefined) void this.act(action, { character, ...query });
  }

  private async act(action: Action, query: Query): Promise<void> {
    clearToast();
    try {
      await perform(action, query);
      this.pump.hurry();
    } catch (error) {
      if (!(error instanceof Failure)) throw error;
      showToast(error.message, 'bad');
    }
  }
}
