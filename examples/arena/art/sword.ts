// The sword. Its origin is the middle of the grip, its point is up, and its edges face ±X.
import { BLADE } from '../shared/rules.js';
import { ball, block, type Part, part, turned } from './shapes.js';

// prettier-ignore
export function sword(): Part[] {
  const { start, end } = BLADE;
  return [
    part('Blade', turned([[start, 0.062], [end - 0.15, 0.054], [end, 0]], 4).scale(1, 1, 0.36)),
    part('Gold', block(0.27, 0.045, 0.055, 0.018).translate(0, start - 0.015, 0)),
    part('Leather', turned([[-0.1, 0.022], [0.1, 0.025]], 8)),
    part('Gold', ball(0.04).translate(0, -0.115, 0)),
  ];
}
