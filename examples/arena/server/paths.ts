// Finds a bot's way round pillars and up stairs, by a breadth-first search over a grid.
import { Vector3 } from 'three';
import { groundAt, HALF_WIDTH } from '../shared/level.js';
import { RADIUS, STEP_HEIGHT } from '../shared/walker.js';

const CELL = 0.5;
const SIDE = (2 * HALF_WIDTH) / CELL;

interface Cell {
  centre: Vector3;
  /** Whether a knight can stand there without touching a wall. */
  isClear: boolean;
  /** Those from which a knight can step to it. */
  entrances: Cell[];
}

const AROUND = [-1, 0, 1].flatMap((x) => [-1, 0, 1].map((z) => [x, z])).filter(([x, z]) => x || z);

function cellAt({ x, z }: Vector3, cells: Cell[]): Cell | undefined {
  const [column, row] = [x, z].map((along) => Math.floor((along + HALF_WIDTH) / CELL));
  return column >= 0 && column < SIDE ? cells[row * SIDE + column] : undefined;
}

function survey(): Cell[] {
  const cells = Array.from({ length: SIDE * SIDE }, (_, index): Cell => {
    const [x, z] = [index % SIDE, Math.floor(index / SIDE)].map(
      (count) => (count + 0.5) * CELL - HALF_WIDTH,
    );
    const y = groundAt(x, z);
    const isLow = ([dx, dz]: number[]) =>
      groundAt(x + dx * RADIUS, z + dz * RADIUS) <= y + STEP_HEIGHT;
    return { centre: new Vector3(x, y, z), isClear: AROUND.every(isLow), entrances: [] };
  });
  for (const cell of cells) {
    for (const [dx, dz] of AROUND) {
      const from = cellAt(new Vector3(dx * CELL, 0, dz * CELL).add(cell.centre), cells);
      if (from && Math.abs(cell.centre.y - from.centre.y) <= STEP_HEIGHT) cell.entrances.push(from);
    }
    // Straight steps are tried first, so that paths do not zigzag.
    const reach = ({ centre }: Cell) => centre.clone().sub(cell.centre).setY(0).length();
    cell.entrances.sort((a, b) => reach(a) - reach(b));
  }
  return cells;
}

const CELLS = survey();

/** The way to one goal from everywhere. */
export class Paths {
  readonly #next = new Map<Cell, Cell>();

  constructor(readonly goal: Vector3) {
    const end = cellAt(goal, CELLS);
    const frontier = end ? [end] : [];
    for (const cell of frontier) {
      for (const from of cell.entrances) {
        if (from === end || this.#next.has(from)) continue;
        this.#next.set(from, cell);
        // A knight that is against a wall is led away from it, but no path goes along one.
        if (from.isClear) frontier.push(from);
      }
    }
  }

  /** Which way to go, as a unit vector. With no path, it is straight at the goal. */
  wayFrom(position: Vector3): Vector3 {
    const here = cellAt(position, CELLS);
    const next = here && this.#next.get(here);
    return (next?.centre ?? this.goal).clone().sub(position).setY(0).normalize();
  }
}
