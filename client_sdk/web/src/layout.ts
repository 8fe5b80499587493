// How the generated command_layouts.ts describes a C struct. Offsets are in bytes.
import type { Functions } from './abi.js';

export type Field = { at: number; presentAt?: number } & (
  | { kind: 'text' | 'flag' | 'float' | 'double' | 'uint32' | 'names' }
  | { kind: 'position' | 'vec3' | 'quat' }
  | { kind: 'choice'; of: readonly string[] }
  | { kind: 'bytes' | 'map'; countAt: number }
  | { kind: 'records'; countAt: number; of: Layout }
);

export interface Layout {
  size: number;
  /** What fills in its defaults. A struct that comes in arrays has none. */
  init?: keyof Functions & `${string}_init`;
  fields: Record<string, Field>;
}
