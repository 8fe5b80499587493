// The parts of the game that need no server: movement, paths, solids, blows and requests.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import type { SolidBox } from 'posewire';
import { Box3, MathUtils, Matrix4, Quaternion, Ray, Vector3 } from 'three';
import { outcomeOf, type Victim } from '../../../examples/arena/server/blows.js';
import { Paths } from '../../../examples/arena/server/paths.js';
import { solids } from '../../../examples/arena/server/solids.js';
import * as level from '../../../examples/arena/shared/level.js';
import { parseRequest } from '../../../examples/arena/shared/messages.js';
import { runSpeed, WALK_SPEED } from '../../../examples/arena/shared/rules.js';
import * as walking from '../../../examples/arena/shared/walker.js';

const { facing, standStill, Walker, yawOf } = walking;
const FRAME = 1 / 60;
const [NORTH, EAST] = [Math.PI, Math.PI / 2];

function walkerAt(x: number, z: number, yaw = 0) {
  const walker = new Walker();
  walker.position.set(x, level.groundAt(x, z), z);
  walker.yaw = yaw;
  return walker;
}

const running = (yaw: number) => ({ ...standStill(yaw), stick: facing(yaw) });

function assertNear(actual: number, wanted: number, within = 1e-6): void {
  assert.ok(Math.abs(actual - wanted) <= within, `${actual} is not within ${within} of ${wanted}`);
}

test('a knight runs up and down every ramp and stair without leaving the ground', () => {
  for (const slope of level.LEVEL.filter(level.isSlope)) {
    const { uphill, run } = level.courseOf(slope);
    const middle = level.boundsOf(slope).getCenter(new Vector3());
    const foot = middle.clone().addScaledVector(uphill, -run / 2 - 0.5);
    const walker = walkerAt(foot.x, foot.z, yawOf(uphill));
    for (const [way, height] of [
      [uphill, slope.top],
      [uphill.clone().negate(), 0],
    ] as const) {
      for (let frame = 0; walker.position.y !== height; ++frame) {
        walker.step(running(yawOf(way)), FRAME);
        assert.ok(frame < 120 && !walker.isAirborne, JSON.stringify(slope));
      }
    }
  }
});

test('a wall stops a knight and its legs, and it slides along one that it meets aslant', () => {
  const walker = walkerAt(4.5, -6, NORTH);
  walker.step(running(NORTH), 1);
  assertNear(walker.position.z, -7.5 + walking.RADIUS);
  assertNear(walker.parameters(running(NORTH)).forward, 0);
  walker.step(running(NORTH + 0.5), 0.3);
  assertNear(walker.position.z, -7.5 + walking.RADIUS);
  assert.ok(walker.position.x < 4.3);
});

test('a knight drops from a ledge, jumps onto a crate, and goes round another knight', () => {
  const dropping = walkerAt(4.5, -8);
  dropping.step(running(0), 0.35);
  assert.equal(dropping.parameters(running(0)).airborne, 1);
  dropping.step(standStill(0), 1);
  assert.deepEqual([dropping.position.y, dropping.isAirborne], [0, false]);

  const jumping = walkerAt(10.2, -4, EAST);
  jumping.step({ ...running(EAST), jumps: true }, 1);
  assert.equal(jumping.position.y, 1.2);

  const passing = walkerAt(-2, 0.1, EAST);
  for (let frame = 0; frame < 120; ++frame) {
    passing.step(running(EAST), FRAME, [new Vector3()]);
    assert.ok(passing.position.length() > 2 * walking.RADIUS);
  }
  assert.ok(passing.position.x > 2);
});

test('the parameters are its velocity and its aim, as seen from its body', () => {
  const walker = walkerAt(0, 3, EAST);
  const strafing = { ...standStill(EAST), stick: facing(NORTH), pitch: Math.PI / 6 };
  walker.step(strafing, 0.5);
  const { side, forward, pitch } = walker.parameters(strafing);
  assertNear(side, runSpeed(Math.PI / 2));
  assertNear(forward, 0);
  assertNear(pitch, 30);
  walker.step({ ...strafing, guards: true }, 0.5);
  assertNear(walker.velocity.length(), WALK_SPEED);

  walker.step(standStill(EAST), 1);
  walker.step(standStill(EAST + 0.5), 1);
  assertNear(walker.yaw, EAST);
  assertNear(walker.parameters(standStill(EAST + 0.5)).yaw, MathUtils.radToDeg(0.5));
});

test('no way of running and jumping, at any frame rate, gets a knight into the level', () => {
  MathUtils.seededRandom(1);
  const walker = walkerAt(0, 0);
  const heights = new Set<number>();
  for (let turn = 0; turn < 2000; ++turn) {
    const [heading, luck, pace] = [0, 1, 2].map(() => MathUtils.seededRandom());
    for (let frame = 0; frame < 10; ++frame) {
      walker.step({ ...running(2 * Math.PI * heading), jumps: luck < 0.3 }, 0.25 * pace);
      const { x, y, z } = walker.position;
      assert.ok(Math.max(Math.abs(x), Math.abs(z)) < level.HALF_WIDTH);
      assert.ok(y >= level.groundAt(x, z));
      heights.add(y);
    }
  }
  assert.ok(heights.has(1.8) && heights.has(1.08), 'it has been on both terraces');
});

test('a path leads a knight to each gate from all over the yard', () => {
  for (const gate of level.GATES) {
    const paths = new Paths(gate);
    for (let x = -11; x <= 11; x += 2.2) {
      for (let z = -11; z <= 11; z += 2.2) {
        const walker = walkerAt(x, z);
        for (let frame = 0; walker.position.distanceTo(gate) > 1; ++frame) {
          walker.step(running(yawOf(paths.wayFrom(walker.position))), FRAME);
          assert.ok(
            frame < 15 * 60,
            `from ${x}, ${z}, stuck at ${walker.position.toArray().join()}`,
          );
        }
      }
    }
  }
});

test("the room's solids are within half a step of where a root stands", () => {
  const vector = (like: SolidBox['size']) =>
    like && 'x' in like ? new Vector3().copy(like) : new Vector3(...(like ?? []));
  const boxes = solids().map(({ center, size, rotation }) => ({
    bounds: new Box3().setFromCenterAndSize(new Vector3(), vector(size)),
    place: new Matrix4()
      .makeRotationFromQuaternion(rotation instanceof Quaternion ? rotation : new Quaternion())
      .setPosition(vector(center)),
  }));
  for (let x = -11.93; x < 12; x += 0.31) {
    for (let z = -11.93; z < 12; z += 0.31) {
      const heights = boxes.map(({ bounds, place }) => {
        const down = new Ray(new Vector3(x, 9, z), new Vector3(0, -1, 0));
        const hit = down.applyMatrix4(place.clone().invert()).intersectBox(bounds, new Vector3());
        return hit?.applyMatrix4(place).y ?? 0;
      });
      assertNear(Math.max(...heights), level.groundAt(x, z), 0.091);
    }
  }
});

test('what a blow does depends on its bearing, the shield and the health', () => {
  const outcome = (bearing: number, victim: Partial<Victim>) =>
    outcomeOf(
      { phase: 'fighting', health: 3, isGuarding: false, yaw: 3, ...victim },
      facing(3 + bearing),
    );
  assert.equal(outcome(0, {}), 'staggered');
  assert.equal(outcome(0, { health: 1 }), 'felled');
  assert.equal(outcome(-2.5, {}), 'felled');
  assert.equal(outcome(1, { isGuarding: true, health: 1 }), 'blocked');
  assert.equal(outcome(1.5, { isGuarding: true }), 'staggered');
  assert.equal(outcome(0, { isGuarding: true, phase: 'staggering' }), 'staggered');
  assert.equal(outcome(0, { phase: 'down' }), undefined);
  assert.equal(outcome(3, { phase: 'rising' }), undefined);
});

test('requests are checked field by field', () => {
  assert.deepEqual(parseRequest('{"type":"join","name":" <b>Ö ","id":"bot-1"}'), {
    type: 'join',
    name: '<b>Ö',
  });
  for (const [text, reason] of [
    ['', /JSON/],
    ['null', /type must be/],
    ['[]', /type must be/],
    ['{"type":"join"}', /1 to 16/],
    ['{"type":"join","name":"a\\nb"}', /printable/],
    [`{"type":"join","name":"${'a'.repeat(17)}"}`, /1 to 16/],
    ['{"type":"slash","number":-1,"time":0}', /number must be/],
    ['{"type":"slash","number":0.5,"time":0}', /number must be/],
    ['{"type":"slash","number":0,"time":1e999}', /time must be/],
  ] as const) {
    assert.throws(() => parseRequest(text), reason, text);
  }
});
