// The JSON in a frame. tools/view/frame.h gives the rest of it.

export type Triple = [number, number, number];
export type Quad = [number, number, number, number];

export interface Box {
  size: Triple;
  position: Triple;
  rotation: Quad;
  color: Quad;
}

export interface Joint {
  name: string;
  parent: number;
  /** At rest, from its parent and in the parent's space. */
  offset: Triple;
  /** At rest, in the character's space. */
  rest: Triple;
  box?: Box;
}

export interface Rig {
  name: string;
  joints: Joint[];
}

export interface Clip {
  name: string;
  duration: number;
  floor: number;
  markers: number[];
}

export type About = { title: string } & (
  | { kind: 'room'; server: string }
  | { kind: 'file'; clips: Clip[]; warnings: string[] }
  | { kind: 'recording'; start: number; end: number; tickRate: number; warnings: string[] }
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
  /** Whether physics or an outside pose moves it. */
  overridden: boolean;
}

export interface CharacterEvent {
  kind: string;
  time: number;
  track: string;
  name: string;
  value: string;
}

export interface Details {
  character: string;
  tracks: Track[];
  events: CharacterEvent[];
  joints?: JointDrivers[];
  clips?: string[];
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

export interface State {
  version: string;
  time: number;
  catalog?: Catalog;
  details?: Details;
  problem?: string;
  link?: Link;
  clip?: string;
  reloads?: number;
}
