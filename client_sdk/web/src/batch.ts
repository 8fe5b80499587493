import { pw_batch } from './abi.js';
import type { Command } from './commands.js';
import { arrayOf, encodeCommand, encodePointers, encodeText, wholeOf } from './encode.js';
import type { Module } from './module.js';

/** A controller's commands, to be applied in order within one tick, each whole or not at all. */
export interface Batch {
  commands: readonly Command[];
  /** The room's next, if it is absent or past. */
  tick?: number;
  /** Makes it safe to send again: a room applies each key once. */
  key?: string;
}

/** @internal */
export function encodeBatch(module: Module, batch: Batch): number {
  const { memory } = module;
  const { size, at } = pw_batch;
  const commands = arrayOf(batch.commands, 'commands');
  const struct = memory.reserve(size);
  module.check(module.c.pw_batch_init(struct, size));
  const encode = (command: unknown, index: number) =>
    encodeCommand(module, command, `commands[${index}]`);
  memory.setUint32(struct + at.commandCount, commands.length);
  memory.setUint32(struct + at.commands, encodePointers(memory, commands, encode));
  if (batch.key !== undefined)
    memory.setUint32(struct + at.key, encodeText(memory, batch.key, 'key'));
  if (batch.tick !== undefined) {
    const tick = wholeOf(batch.tick, 'tick', Number.MAX_SAFE_INTEGER);
    memory.view.setBigInt64(struct + at.tick, BigInt(tick), true);
    memory.bytes[struct + at.hasTick] = 1;
  }
  return struct;
}
