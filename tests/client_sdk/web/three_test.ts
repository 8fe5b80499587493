// The three.js binding, against three.js's own playing of the same file.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { Avatar, Crowd } from 'posewire/three';
import * as THREE from 'three';
import { type GLTF, GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';
import { assertNear, corpusFile, Site } from './site.js';
import { wormGlb } from './worm.js';

function parse(glb: Uint8Array): Promise<GLTF> {
  // Node.js cannot decode images.
  const plain = { name: 'plain', loadTexture: () => Promise.resolve(new THREE.Texture()) };
  return new GLTFLoader().register(() => plain).parseAsync(new Uint8Array(glb).buffer, '');
}

function meshesIn(root: THREE.Object3D): THREE.Mesh[] {
  return root.getObjectsByProperty('isMesh', true) as THREE.Mesh[];
}

/** In the world, after morphing and skinning. */
function verticesOf(root: THREE.Object3D): number[] {
  root.updateMatrixWorld(true);
  const point = new THREE.Vector3();
  return meshesIn(root).flatMap((mesh) =>
    Array.from({ length: mesh.geometry.attributes.position.count }, (_, index) =>
      mesh.getVertexPosition(index, point).applyMatrix4(mesh.matrixWorld).toArray(),
    ).flat(),
  );
}

/** Holds a clip at a time in both, and compares every vertex. */
async function compare(site: Site, glb: Uint8Array, clip: string, time: number, scale = 1) {
  const gltf = await parse(glb);
  await site.start();
  const client = await site.join('boss', 'controller', { tolerance: 1e-4 });
  const position = new THREE.Vector3(3, 0, -2);
  const rotation = new THREE.Quaternion().setFromEuler(new THREE.Euler(0, 1, 0));
  const commands = [
    { load: { name: 'model', data: glb, scale } },
    { spawn: { character: 'c', rig: 'model', position, rotation } },
    { play: { character: 'c', clip: `model/${clip}`, time, speed: 0, fade: 0 } },
  ];
  await site.settle(client.request({ commands }));
  const avatar = new Avatar(await site.sight(client, 'c'), gltf);
  await site.watch(client, 0.5);
  avatar.update();

  const twin = new THREE.Group().add(gltf.scene);
  const mixer = new THREE.AnimationMixer(twin);
  mixer.clipAction(gltf.animations.find(({ name }) => name === clip) ?? assert.fail(clip)).play();
  mixer.update(time);
  twin.applyMatrix4(
    new THREE.Matrix4().compose(position, rotation, new THREE.Vector3().setScalar(scale)),
  );
  assertNear(verticesOf(avatar), verticesOf(twin), 0.003);
}

test('an avatar is skinned and morphed as three.js would', () =>
  Site.run((site) => compare(site, wormGlb(), 'Bend', 1.3)));

test('an avatar takes the scale at which the server loaded its file', () =>
  Site.run((site) => compare(site, wormGlb(), 'Bend', 1.3, 0.25)));

for (const [name, clip] of [
  ['gltf/RobotExpressive.glb', 'Dance'],
  ['humanoids/Rogue.glb', 'Running_A'],
]) {
  const file = corpusFile(name);
  test(`so is ${name}`, { skip: !file && 'there is no corpus' }, () =>
    Site.run((site) => compare(site, readFileSync(file ?? ''), clip, 0.4)),
  );
}

test('a crowd follows who is in sight, and each has its own visibility and colour', () =>
  Site.run(async (site) => {
    await site.start('--assets', site.write('worm.glb', wormGlb()));
    await site.command(
      ...['a', 'b'].map((character) => ({ spawn: { character, rig: 'worm' } })),
      { spawn: { character: 'undrawn', rig: 'player' } },
      { play: { character: 'a', clip: 'worm/Bend', time: 2, hold: true, fade: 0 } },
    );
    const client = await site.join('v');
    const models: Record<string, GLTF> = {};
    const crowd = new Crowd(client, models);
    await site.until('all are in sight', () => client.characters.length === 3);
    crowd.update();
    assert.equal(crowd.children.length, 0);

    models.worm = await parse(wormGlb());
    crowd.update();
    const looks = (root?: THREE.Object3D) =>
      meshesIn(root ?? assert.fail('no avatar')).map(({ visible, material }) => {
        const { r, g } = (material as THREE.MeshStandardMaterial).color;
        return `${visible ? '' : 'hidden '}${g > r ? 'green' : 'red'}`;
      });
    assert.deepEqual(looks(crowd.avatar('a')), ['hidden red', 'green', 'red']);
    assert.deepEqual(looks(crowd.avatar('b')), ['red', 'red', 'red']);
    assert.deepEqual(looks(models.worm.scene), ['red', 'red', 'red']);
    assert.equal(crowd.avatar('a')?.joint('lamp')?.visible, false);

    await site.command({ despawn: { character: 'a' } });
    await site.until('a has left', () => !client.find('a'));
    models.player = models.worm;
    assert.throws(() => crowd.update(), /none of the joints of rig 'player'/);
    crowd.update();
    assert.deepEqual(
      crowd.children.map(({ name }) => name),
      ['b'],
    );
    client.close();
    crowd.update();
    assert.equal(crowd.children.length, 0);
  }));
