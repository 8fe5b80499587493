// Makes knight.glb and sword.glb in the folder that it is given.
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { actions } from './actions.js';
import { gaits } from './gaits.js';
import { Gltf } from './gltf.js';
import { body, shield } from './knight.js';
import { sword } from './sword.js';

const folder = process.argv.at(2);
if (!folder) {
  console.error('usage: node make_art.js FOLDER');
  process.exit(2);
}

// Posewire gives a mesh named Shield no part in the ragdoll or in the shapes that a sweep hits.
const knight = new Gltf().addSkeleton().addMesh('Body', body()).addMesh('Shield', shield());
for (const clip of [...gaits(), ...actions()]) knight.addClip(clip);
await writeFile(join(folder, 'knight.glb'), await knight.write());
await writeFile(join(folder, 'sword.glb'), await new Gltf().addMesh('Sword', sword()).write());
