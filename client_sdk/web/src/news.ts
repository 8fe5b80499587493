// What an update brings, copied out of the module before any listener can change it.
import * as abi from './abi.js';
import { type ErrorCode, PosewireError } from './errors.js';
import type { Quat, Vec3 } from './geometry.js';
import { TEXT } from './module.js';
import type { Session } from './session.js';

export type EventKind = keyof typeof abi.pw_event_kind;

export interface CharacterEvent {
  kind: EventKind;
  /** Of the tick that reports it, on the room's clock. */
  time: number;
  character: string;
  track: string;
  /** Of a marker or a state. */
  name: string;
  /** Of a marker. */
  value: string;
  /** The track's, at that moment. */
  weight: number;
  /** Whether the track had been stopped, and was fading out. */
  stopping: boolean;
}

/** A viewer's `name` is its own, and its `value` is its role. */
export interface FeedEvent extends CharacterEvent {
  /** Of root motion: in this tick, and in the character's own space. */
  travel: Vec3;
  turn: Quat;
}

export interface Hit {
  character: string;
  joint: string;
  distance: number;
}

/** Where a sweep first touched one character. */
export interface Strike {
  character: string;
  joint: string;
  time: number;
  position: Vec3;
}

export interface Reply {
  /** What `send` returned. */
  id: number;
  /** At which the server applied or refused it. */
  tick: number;
  refusal?: PosewireError;
  /** Why the command may not look as it was meant to. */
  warning?: string;
  /** What a ray hit. */
  hit?: Hit;
  /** What a sweep struck, the earliest first. */
  strikes?: Strike[];
}

/** @internal */
export function errorOf(status: keyof typeof abi.pw_status, reason: string) {
  return status === 'ok' ? undefined : new PosewireError(status as ErrorCode, reason);
}

/** @internal */
export function readEvents({ module, client }: Session): CharacterEvent[] {
  const { c } = module;
  return module
    .list(abi.pw_event, (out, most, count) => c.pw_client_get_events(client, out, most, count))
    .map((event, index) => ({
      ...event,
      ...module.struct(abi.pw_event_detail, (out, size) =>
        c.pw_client_get_event_detail(client, index, out, size),
      ),
    }));
}

/** @internal */
export function readFeed({ module, client }: Session): FeedEvent[] {
  return module.list(abi.pw_feed_event, (out, most, count) =>
    module.c.pw_client_get_feed(client, out, most, count),
  );
}

/** @internal */
export function readReplies({ module, client }: Session): Reply[] {
  const { c } = module;
  return module
    .list(abi.pw_reply, (out, most, count) => c.pw_client_get_replies(client, out, most, count))
    .map(
      ({ command: id, tick, status, reason, hit, hitCharacter, hitJoint, hitDistance }, index) => {
        const reply: Reply = { id, tick };
        if (status !== 'ok') reply.refusal = errorOf(status, reason);
        const warning = module.struct(TEXT, (out) =>
          c.pw_client_get_reply_warning(client, index, out),
        );
        if (warning) reply.warning = warning;
        if (hit) reply.hit = { character: hitCharacter, joint: hitJoint, distance: hitDistance };
        const strikes = module.list(abi.pw_strike, (out, most, count) =>
          c.pw_client_get_reply_strikes(client, index, out, most, count),
        );
        if (strikes.length > 0) reply.strikes = strikes;
        return reply;
      },
    );
}
