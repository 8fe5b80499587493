// What a blade that has touched a knight does to it.
import type { Vector3 } from 'three';
import { type Blow, isOnFeet, type Phase } from '../shared/messages.js';
import { turnBetween, yawOf } from '../shared/walker.js';

/** To either side of straight ahead: what a shield covers, and where a knight's back begins. */
const SHIELDED = 1.2;
const BEHIND = 2.2;

export interface Victim {
  phase: Phase;
  health: number;
  isGuarding: boolean;
  yaw: number;
}

/** `toAttacker` leads from the victim. A knight that is down or rising is spared. */
export function outcomeOf(victim: Victim, toAttacker: Vector3): Blow['outcome'] | undefined {
  if (!isOnFeet(victim.phase)) return undefined;
  const bearing = Math.abs(turnBetween(victim.yaw, yawOf(toAttacker)));
  if (victim.isGuarding && victim.phase === 'fighting' && bearing < SHIELDED) return 'blocked';
  return victim.health <= 1 || bearing > BEHIND ? 'felled' : 'staggered';
}
