// What a reload of the page keeps. Each tab has its own, for each run of `posewire view`.
import type { SwitchStates } from './panels/switches';
import type { Orbit } from './picture/camera';

export interface Bookmark {
  clip: string;
  character?: string;
  joint?: string;
  time: number;
  isPlaying: boolean;
  switches: SwitchStates;
  parameters: [string, number][];
  orbit?: Orbit;
}

// The address holds the run's secret.
const KEY = location.search;

/** Calls `describe` when the page is left, and gives what it said the time before. */
export function keepBookmark(describe: () => Bookmark): Partial<Bookmark> {
  try {
    const storage = sessionStorage;
    addEventListener('pagehide', () => storage.setItem(KEY, JSON.stringify(describe())));
    return JSON.parse(storage.getItem(KEY) ?? '{}') as Partial<Bookmark>;
  } catch {
    return {}; // The browser has been told to keep nothing.
  }
}
