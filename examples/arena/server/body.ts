// The commands that make a knight's body, knock it about and stand it up again.
import type { Command, Snapshot } from 'posewire';
import { Quaternion, Vector3 } from 'three';
import { groundAt } from '../shared/level.js';
import { GUARD, SLASHES, swordOf, UPPER_BODY } from '../shared/plays.js';
import { standStill, UP, Walker, yawOf } from '../shared/walker.js';

/** In the fist, with the blade on the side of the thumb. */
const GRIP = { position: [-0.06, 0, 0], rotation: [Math.SQRT1_2, 0, 0, Math.SQRT1_2] } as const;
/** In N·m·s. It rocks the chest by about 15 degrees. */
const STAGGERING_IMPULSE = 110;
/** In N·s. It throws the body back by about a metre. */
const FELLING_IMPULSE = 190;

export function spawn(character: string, at: Walker, owner?: string): Command[] {
  const sword = swordOf(character);
  const { position, rotation } = at;
  // An owner is sent the clips that it is allowed, and it needs the slashes to predict them. If it
  // played one itself, that would cut nothing: only the game's own are swept. An empty list of
  // joints would allow them all, so it names one that does no harm.
  const rights = { ownerMoves: true, allowedClips: [GUARD, ...SLASHES], allowedJoints: ['Head'] };
  return [
    { spawn: { character, rig: 'knight', position, rotation, ...(owner && { owner, ...rights }) } },
    { play: { character, clip: 'knight/Body', priority: 'movement', fade: 0 } },
    { play: { character, clip: 'knight/Aim', additive: true, fade: 0 } },
    plant(character, true),
    { spawn: { character: sword, rig: 'sword' } },
    { attach: { character: sword, parent: character, joint: 'RightHand', ...GRIP } },
  ];
}

export function despawn(character: string): Command[] {
  return [{ despawn: { character: swordOf(character) } }, { despawn: { character } }];
}

export function plant(character: string, isOnFeet: boolean): Command {
  return { plant: { character, weight: Number(isOnFeet) } };
}

/** A clip throws the arms out, and the chest rocks on a spring in the direction of the blow. */
export function stagger(character: string, direction: Vector3): Command[] {
  const angular = UP.clone().cross(direction).multiplyScalar(STAGGERING_IMPULSE);
  // At 3 Hz it is upright again as the stagger ends. The head and arms ride on it: a chain of
  // springs that were each as soft would fold up.
  const spring = { kinematic: false, angularStrength: 0.05, angularDamping: 0.8 };
  return [
    { play: { character, clip: 'knight/Stagger', fade: 0.05, ...UPPER_BODY } },
    { drive: { character, joints: ['Chest'], ...spring } },
    { impulse: { character, joint: 'Chest', angular } },
  ];
}

/** Hands every joint back to the clips. */
export function recover(character: string): Command {
  const stiff = { linearStrength: 1, angularStrength: 1 };
  return { drive: { character, kinematic: true, fade: 0.35, ...stiff } };
}

export function fall(character: string, direction: Vector3): Command[] {
  const linear = direction.clone().setY(0.3).multiplyScalar(FELLING_IMPULSE);
  return [
    { drive: { character, kinematic: false, linearStrength: 0, angularStrength: 0 } },
    { impulse: { character, joint: 'Chest', linear } },
    plant(character, false),
  ];
}

/** Chooses the clip that starts most like the ragdoll lies, and the root that puts it there. */
export function planRise({ joints }: Snapshot): { clip: string; at: Walker } {
  const [hips, head] = ['Hips', 'Head'].map((name) => {
    const joint = joints.find((each) => each.name === name);
    if (!joint) throw new Error(`the knight has no joint '${name}'`);
    return joint.world;
  });
  const { x, y, z, w } = hips.rotation;
  const isOnBack = new Vector3(0, 0, 1).applyQuaternion(new Quaternion(x, y, z, w)).y > 0;
  const headward = new Vector3().copy(head.position).sub(hips.position);

  const at = new Walker();
  at.yaw = yawOf(isOnBack ? headward.negate() : headward);
  at.position.copy(hips.position).setY(groundAt(hips.position.x, hips.position.z));
  // A body can lie nearer to a wall than a knight can stand.
  at.step(standStill(at.yaw), 0.1);
  return { clip: isOnBack ? 'knight/RiseFromBack' : 'knight/RiseFromFront', at };
}
