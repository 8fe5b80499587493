// The right panel: the selected character's tracks, joints and events, and what can be done to it.
import type { Vector3 } from 'three';
import { byId, element, make, percent, type Row, Rows, setText } from './dom';
import type { Character } from './frame';
import { ListBox } from './list_box';
import type { CharacterEvent, Details, Driver, JointDrivers, Track } from './protocol';
import type { Query } from './server';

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

const TRACK_COLORS = ['#3cc8d8', '#ffb13d', '#a98bff', '#7ddb6b', '#ff7d73', '#5f9dff', '#e6dc6a'];
const PARTS = ['rotation', 'translation', 'scale'] as const;
const OVERRIDDEN = 'Moved by physics or an outside pose';

function eventRow({ kind, time, track, name, value }: CharacterEvent): Row<CharacterEvent> {
  const what = kind === 'marker' ? [name, value].filter(Boolean).join(' = ') : track;
  const cells = [make('span', 'note', time.toFixed(2)), make('span', 'kind', kind)];
  return { element: make('li', '', ...cells, make('span', 'name', what)) };
}

function trackFacts(track: Track): string {
  const facts = [track.priority];
  if (track.additive) facts.push('additive');
  if (track.speed !== 1) facts.push(`×${Number(track.speed.toFixed(2))}`);
  if (track.looped) facts.push('loop');
  return facts.join(' · ');
}

export class Inspector {
  private readonly tracks = new Rows<Track>(
    element('tracks'),
    (track) => track.name,
    (track) => this.trackRow(track.name),
  );
  private readonly clips = new Rows<string>(element('clips'), String, (clip) => this.chip(clip));
  private readonly events = new Rows(element('events'), (event) => JSON.stringify(event), eventRow);
  private readonly drivers = new Rows<Driver>(
    element('drivers'),
    (driver) => driver.track,
    (driver) => this.driverRow(driver.track),
  );
  private readonly joints: ListBox<JointEntry>;
  private readonly colors = new Map<string, string>();
  private mayPlay = false;

  constructor(private readonly requests: Requests) {
    const fill = (row: HTMLElement, joint: JointEntry) => this.fillJointRow(row, joint.name);
    this.joints = new ListBox(element('joints'), fill, requests.chooseJoint);
    element('shove').addEventListener('click', requests.shove);
    element('play-form').addEventListener('submit', (event) => {
      event.preventDefault();
      this.play(byId('clip-name', HTMLInputElement).value);
    });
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
    setText(element('character-name'), character.name);
    const ofRig = rig.name === character.name ? '' : ` · ${rig.name}`;
    setText(element('character-rig'), `${rig.joints.length} joints${ofRig}`);

    this.mayPlay = details.mayPlay ?? false;
    element('play-form').hidden = !this.mayPlay;
    element('shove').hidden = !details.mayShove;
    element('watch-only').hidden = details.mayPlay !== false;
    this.clips.show(details.clips ?? []);
    this.tracks.show(details.tracks);
    this.events.show([...details.events].reverse());

    const entries: JointEntry[] = [];
    rig.joints.forEach(({ name, parent }, index) => {
      const drivers = details.joints?.[index] ?? { drivers: [], overridden: false };
      entries.push({ name, depth: parent < 0 ? 0 : entries[parent].depth + 1, ...drivers });
    });
    this.joints.show(entries);
    element('joint').hidden = !joint;
    if (joint) this.showJoint(entries[joint.index], joint.position);
    this.joints.setChosen(joint && entries[joint.index].name);
  }

  private showJoint({ name, drivers, overridden }: JointEntry, position: Vector3): void {
    setText(element('joint-name'), name);
    setText(element('joint-position'), [...position].map((value) => value.toFixed(3)).join('  '));
    this.drivers.show(drivers);
    const unkeyed = drivers.length === 0 ? 'No track keys it' : '';
    setText(element('joint-remark'), overridden ? OVERRIDDEN : unkeyed);
  }

  private play(clip: string): void {
    this.requests.play({
      clip,
      priority: byId('priority', HTMLSelectElement).value,
      weight: byId('weight', HTMLInputElement).value,
      looped: byId('looped', HTMLInputElement).checked,
    });
  }

  private colorOf(track: string): string {
    const color = this.colors.get(track) ?? TRACK_COLORS[this.colors.size % TRACK_COLORS.length];
    this.colors.set(track, color);
    return color;
  }

  private swatch(track: string): HTMLElement {
    const swatch = make('i', 'swatch');
    swatch.style.background = this.colorOf(track);
    return swatch;
  }

  private chip(clip: string): Row<string> {
    const button = make('button', 'name', clip.slice(clip.lastIndexOf('/') + 1) || clip);
    button.type = 'button';
    button.title = `Play ${clip}`;
    button.addEventListener('click', () => this.play(clip));
    return { element: button };
  }

  private trackRow(name: string): Row<Track> {
    const label = make('bdi');
    const weight = make('span', 'weight');
    const facts = make('span', 'note facts');
    const time = make('span', 'note time');
    const progress = this.swatch(name);
    const stop = make('button', 'stop', '×');
    stop.title = `Stop ${name}`;
    stop.setAttribute('aria-label', stop.title);
    stop.addEventListener('click', () => this.requests.stop(name));
    weight.title = 'Weight';
    const cells = [this.swatch(name), make('span', 'name', label), weight, stop, facts, time];
    const row = make('li', '', ...cells, make('div', 'bar', progress));
    const update = (track: Track) => {
      setText(label, track.clip === name ? name : `${name} (${track.clip})`);
      setText(weight, percent(track.weight));
      setText(facts, trackFacts(track));
      setText(time, `${track.time.toFixed(2)} / ${track.duration.toFixed(2)} s`);
      progress.style.width = percent(track.duration > 0 ? track.time / track.duration : 1);
      row.classList.toggle('fading', !track.playing);
      stop.hidden = !this.mayPlay;
      stop.disabled = !track.playing;
    };
    return { element: row, update };
  }

  private driverRow(track: string): Row<Driver> {
    const cells = PARTS.map(() => make('td'));
    const update = (driver: Driver) => {
      PARTS.forEach((part, index) => {
        const share = driver[part];
        setText(cells[index], share === undefined ? '–' : percent(share));
      });
    };
    const name = make('td', 'name', this.swatch(track), track);
    return { element: make('tr', '', name, ...cells), update };
  }

  private fillJointRow(row: HTMLElement, name: string): (joint: JointEntry) => void {
    const label = make('span', 'name', name);
    const bar = make('div', 'bar');
    row.append(label, bar);
    let drawn = '';
    return ({ depth, drivers, overridden }) => {
      // The bar is of the first part that any track keys.
      const part = PARTS.find((each) => drivers.some((driver) => each in driver)) ?? 'rotation';
      const shares = drivers.map((driver) => [driver.track, percent(driver[part] ?? 0)]);
      const wanted = JSON.stringify([depth, overridden, shares]);
      if (wanted === drawn) return;
      drawn = wanted;
      label.style.paddingLeft = `${6 * Math.min(depth, 10)}px`;
      bar.classList.toggle('overridden', overridden);
      bar.replaceChildren();
      for (const [track, width] of shares) bar.appendChild(this.swatch(track)).style.width = width;
    };
  }
}
