// The JSON in a frame. tools/view/frame.h gives the rest of it.

export type Triple = [number, number, number];
export type Quad = [number, number, number, number];

/** In a joint's space. */
export interface Block {
  size: Triple;
  position: Triple;
  rotation: Quad;
}

export interface Joint {
  name: string;
  parent: number;
  /** At rest, from its parent and in the parent's space. */
  offset: Triple;
  /** At rest, in the character's space. */
  rest: Triple;
  turn: Quad;
  scale: Triple;
  /** No part of the body, such as an IK handle, a camera or a prop. */
  isControl?: boolean;
  box?: Block & { color: Quad };
}

export interface Rig {
  /** The same for the same content. */
  id: string;
  name: string;
  joints: Joint[];
  /** Rounded boxes that stand for it in place of a mesh. */
  body: (Block & { joint: number; radius: number })[];
  mesh?: { id: string; properties: { target: string; name: string }[] };
}

export interface Clip {
  kind: 'clip';
  name: string;
  duration: number;
  /** The time of one of its own frames. */
  frame: number;
  markers: { name: string; time: number }[];
  /** The file that it was retargeted from. */
  original?: string;
}

export interface Blend {
  kind: 'blend';
  name: string;
  parameters: string[];
  samples: { clip: string; at: [number, number] }[];
  /** These two are lists of samples. */
  triangles: number[][];
  hull: number[][];
}

export interface Condition {
  parameter: string;
  above?: number;
  below?: number;
}

export interface Transition {
  from?: string;
  to: string;
  on: string;
  when: Condition[];
  after: number;
}

export interface Machine {
  kind: 'machine';
  name: string;
  states: { name: string; play: string }[];
  transitions: Transition[];
}

export type Graph = Blend | Machine;

/** What a file has to play, with the height of the ground for it and the way that it faces. */
export type Take = (Clip | Graph) & { floor: number; heading: number };

export type About = { title: string; warnings: string[] } & (
  | { kind: 'room'; server: string }
  | { kind: 'file'; clips: Take[] }
  | { kind: 'recording'; start: number; end: number; tickRate: number }
);

export interface Catalog {
  about: About;
  rigs: Rig[];
  characters: { name: string; rig: number }[];
}

export interface Track {
  name: string;
  clip: string;
  priority: string;
  weight: number;
  time: number;
  duration: number;
  speed: number;
  looped: boolean;
  additive: boolean;
  playing: boolean;
  /** Of a machine. */
  state: string;
  /** Whether the view played it in a room. */
  isOwn?: boolean;
}

/** A track's share of each part of a joint that it keys. */
export interface Driver {
  track: string;
  rotation?: number;
  translation?: number;
  scale?: number;
}

export interface JointDrivers {
  drivers: Driver[];
  /** Whether physics, a constraint or an outside pose moves it. */
  overridden: boolean;
}

export interface CharacterEvent {
  kind: string;
  time: number;
  track: string;
  name: string;
  value: string;
}

export interface RecordedEvent extends CharacterEvent {
  character: string;
}

/** As tools/view/event_index.h describes it. */
export interface FoundEvents {
  count: number;
  isWhole: boolean;
  /** How many come before those listed. */
  first: number;
  listed: RecordedEvent[];
  marks: RecordedEvent[];
}

export interface Details {
  character: string;
  tracks: Track[];
  events: CharacterEvent[];
  /** Absent while the clips are not at hand. */
  joints?: JointDrivers[];
  /** The version of the list of clips that fit its rig. */
  clips?: number;
  mayPlay?: boolean;
  mayShove?: boolean;
}

export type Mode = 'joints' | 'hybrid';

export interface Link {
  connected: boolean;
  mode: Mode;
  added: { latency: number; jitter: number; loss: number };
  bytes: number;
  delay: number;
  loss: number;
  error?: number;
}

export interface Rehearsal {
  state: string;
  phase: number;
  mixes: { blend: string; weights: number[] }[];
}

export interface State {
  version: string;
  time: number;
  catalog?: Catalog;
  details?: Details;
  problem?: string;
  link?: Link;
  clip?: string;
  reloads?: number;
  rehearsal?: Rehearsal;
  /** Why something that was asked for is not in the picture. */
  remarks?: string[];
  /** The versions of what is fetched by itself. */
  solids?: number;
  events?: number;
}
