// The right panel: the selected character's tracks, joints and events, and what can be done to it.
import type { Vector3 } from 'three';
import { element, make, nameIn, percent, type Row, Rows, setText } from '../dom';
import type { Character } from '../frame';
import type { CharacterEvent, Details, Driver, JointDrivers, Track } from '../protocol';
import type { Query } from '../server';
import { subjectOf } from './event_browser';
import { ListBox } from './list_box';
import { PlayForm } from './play_form';
import { TrackColors } from './track_colors';

export interface Requests {
  play: (query: Query) => void;
  stop: (track: string) => void;
  shove: () => void;
  chooseJoint: (name: string) => void;
}

interface JointEntry extends JointDrivers {
  name: string;
  depth: number;
}

const PARTS = ['rotation', 'translation', 'scale'] as const;
const OVERRIDDEN = 'Moved by physics, a constraint or an outside pose';
const UNKNOWN = 'What keys it is known only with the ghost, or in hybrid mode';

function eventRow(event: CharacterEvent): Row<CharacterEvent> {
  const cells = [make('span', 'note', event.time.toFixed(2)), make('span', 'kind', event.kind)];
  return { element: make('li', '', ...cells, nameIn(make('span', 'name'), subjectOf(event))) };
}

function trackFacts(track: Track): string {
  const facts = [track.priority];
  if (track.state) facts.push(`in ${track.state}`);
  if (track.additive) facts.push('additive');
  if (track.speed !== 1) facts.push(`×${Number(track.speed.toFixed(2))}`);
  if (track.looped && !track.state) facts.push('loop');
  return facts.join(' · ');
}

export class Inspector {
  private readonly tracks = new Rows<Track>(
    element('tracks'),
    (track) => track.name,
    (track) => this.trackRow(track.name),
  );
  private readonly events = new Rows(element('events'), (event) => JSON.stringify(event), eventRow);
  private readonly drivers = new Rows<Driver>(
    element('drivers'),
    (driver) => driver.track,
    (driver) => this.driverRow(driver.track),
  );
  private readonly joints: ListBox<JointEntry>;
  private readonly playForm: PlayForm;
  private readonly colors = new TrackColors();
  private mayPlay = false;

  constructor(private readonly requests: Requests) {
    const fill = (row: HTMLElement, joint: JointEntry) => this.fillJointRow(row, joint.name);
    this.joints = new ListBox(element('joints'), fill, requests.chooseJoint);
    element('shove').addEventListener('click', requests.shove);
    this.playForm = new PlayForm(requests.play);
  }

  showNothing(hint: string): void {
    element('details').hidden = true;
    element('no-details').hidden = false;
    setText(element('no-details'), hint);
  }

  show(details: Details, character: Character, joint?: { index: number; position: Vector3 }): void {
    const { rig } = character.shape;
    element('details').hidden = false;
    element('no-details').hidden = true;
    nameIn(element('character-name'), character.name);
    const ofRig = rig.name === character.name ? '' : ` · ${rig.name}`;
    setText(element('character-rig'), `${rig.joints.length} joints${ofRig}`);

    this.mayPlay = details.mayPlay ?? false;
    if (details.clips !== undefined) this.playForm.show(rig.name, details.clips, this.mayPlay);
    element('shove').hidden = !details.mayShove;
    element('watch-only').hidden = details.mayPlay !== false;
    // The ghost may know of a track a moment before or after the list does.
    const driving = details.joints?.flatMap(({ drivers }) => drivers.map(({ track }) => track));
    this.colors.assign([
      ...new Set([...details.tracks.map(({ name }) => name), ...(driving ?? [])]),
    ]);
    this.tracks.show(details.tracks);
    this.events.show([...details.events].reverse());

    const entries: JointEntry[] = [];
    rig.joints.forEach(({ name, parent }, index) => {
      const drivers = details.joints?.[index] ?? { drivers: [], overridden: false };
      entries.push({ name, depth: parent < 0 ? 0 : entries[parent].depth + 1, ...drivers });
    });
    this.joints.show(entries);
    setText(element('driven-by'), details.joints ? 'Driven by' : 'Drivers not known');
    element('joints').classList.toggle('unknown', !details.joints);
    element('joint').hidden = !joint;
    if (joint) this.showJoint(entries[joint.index], joint.position, !details.joints);
    this.joints.setChosen(joint && entries[joint.index].name);
  }

  private showJoint(
    { name, drivers, overridden }: JointEntry,
    position: Vector3,
    isUnknown: boolean,
  ): void {
    nameIn(element('joint-name'), name);
    setText(element('joint-position'), [...position].map((value) => value.toFixed(3)).join('  '));
    this.drivers.show(drivers);
    const unkeyed = drivers.length === 0 ? 'No track keys it' : '';
    setText(element('joint-remark'), isUnknown ? UNKNOWN : overridden ? OVERRIDDEN : unkeyed);
  }

  private swatch(track: string): HTMLElement {
    const swatch = make('i', 'swatch');
    swatch.style.background = this.colors.of(track);
    return swatch;
  }

  private trackRow(name: string): Row<Track> {
    const label = make('span', 'name');
    const swatch = this.swatch(name);
    const weight = make('span', 'weight');
    const facts = make('span', 'note facts');
    const time = make('span', 'note time');
    const progress = this.swatch(name);
    const stop = make('button', 'stop', '×');
    stop.title = `Stop ${name}`;
    stop.setAttribute('aria-label', stop.title);
    stop.addEventListener('click', () => this.requests.stop(name));
    weight.title = 'Weight';
    const cells = [swatch, label, weight, stop, facts, time];
    const row = make('li', '', ...cells, make('div', 'bar', progress));
    const update = (track: Track) => {
      nameIn(label, name.endsWith(track.clip) ? name : `${name} (${track.clip})`);
      swatch.style.background = progress.style.background = this.colors.of(name);
      setText(weight, percent(track.weight));
      setText(facts, trackFacts(track));
      setText(time, track.state ? '' : `${track.time.toFixed(2)} / ${track.duration.toFixed(2)} s`);
      progress.style.width = percent(track.duration > 0 ? track.time / track.duration : 1);
      row.classList.toggle('fading', !track.playing);
      stop.hidden = !this.mayPlay || !track.isOwn;
      stop.disabled = !track.playing;
    };
    return { element: row, update };
  }

  private driverRow(track: string): Row<Driver> {
    const cells = PARTS.map(() => make('td'));
    const swatch = this.swatch(track);
    const update = (driver: Driver) => {
      swatch.style.background = this.colors.of(track);
      PARTS.forEach((part, index) => {
        const share = driver[part];
        setText(cells[index], share === undefined ? '–' : percent(share));
      });
    };
    const name = make('td', 'name', swatch, track);
    return { element: make('tr', '', name, ...cells), update };
  }

  private fillJointRow(row: HTMLElement, name: string): (joint: JointEntry) => void {
    const label = nameIn(make('span', 'name'), name);
    const bar = make('div', 'bar');
    row.append(label, bar);
    let drawn = '';
    return ({ depth, drivers, overridden }) => {
      // The bar is of the first part that any track keys.
      const part = PARTS.find((each) => drivers.some((driver) => each in driver)) ?? 'rotation';
      const shares = drivers.map((driver) => [driver.track, percent(driver[part] ?? 0)]);
      const colors = drivers.map(({ track }) => this.colors.of(track));
      const wanted = JSON.stringify([depth, overridden, shares, colors]);
      if (wanted === drawn) return;
      drawn = wanted;
      label.style.paddingLeft = `${6 * Math.min(depth, 10)}px`;
      bar.classList.toggle('overridden', overridden);
      bar.replaceChildren();
      for (const [track, width] of shares) bar.appendChild(this.swatch(track)).style.width = width;
    };
  }
}
