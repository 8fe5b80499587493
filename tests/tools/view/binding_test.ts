// What the view needs of the three.js binding beyond a game: a pose from elsewhere than a client.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Quaternion, Vector3 } from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { Avatar } from '../../../client_sdk/web/src/three/avatar';
import { wormGlb } from '../../client_sdk/web/worm';

test('an avatar hides a prop, which is the target of a property and no joint', async () => {
  const visible = Float32Array.of(1);
  const posed = {
    name: 'w',
    rig: 'worm',
    joints: [{ name: '#0', rest: { translation: new Vector3() } }],
    properties: [{ target: 'lamp', name: 'visible' }],
    root: { position: new Vector3(), rotation: new Quaternion() },
    findJoint: (name: string) => ['#0'].indexOf(name),
    localPose: () => Float32Array.of(0, 0, 0, 0, 0, 0, 1, 1, 1, 1),
    propertyValues: () => visible,
  };
  const avatar = new Avatar(posed, await new GLTFLoader().parseAsync(wormGlb().buffer, ''));
  for (const value of [0, 1]) {
    visible[0] = value;
    avatar.update();
    assert.equal(avatar.getObjectByName('lamp')?.visible, value === 1);
  }
});
