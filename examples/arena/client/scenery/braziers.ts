// A bowl of fire on each pillar.
import * as THREE from 'three';
import { boundsOf, LEVEL } from '../../shared/level.js';

const TONGUES = 14;
/** In seconds, from the coals to nothing. */
const BURN_TIME = 0.9;
const [HOT, COOL] = [new THREE.Color(0xffe070), new THREE.Color(0xf03c0c)];

export class Braziers extends THREE.Group {
  readonly #hearths = LEVEL.filter(({ kind }) => kind === 'pillar').map((pillar) =>
    boundsOf(pillar).getCenter(new THREE.Vector3()).setY(pillar.top),
  );
  readonly #flames = new THREE.InstancedMesh(
    new THREE.OctahedronGeometry(0.2),
    new THREE.MeshBasicMaterial({ toneMapped: false }),
    TONGUES * this.#hearths.length,
  );

  constructor() {
    super();
    // prettier-ignore
    const outline = [[0.24, 0], [0.1, 0.08], [0.3, 0.18], [0.42, 0.36], [0.36, 0.36], [0, 0.26]];
    const shape = new THREE.LatheGeometry(
      outline.map(([x, y]) => new THREE.Vector2(x, y)),
      8,
    );
    const iron = new THREE.MeshStandardMaterial({ color: 0x34302f, flatShading: true });
    for (const hearth of this.#hearths) {
      const bowl = new THREE.Mesh(shape, iron);
      bowl.position.copy(hearth);
      bowl.castShadow = true;
      this.add(bowl);
    }
    this.#flames.frustumCulled = false;
    this.add(this.#flames);
    this.update(0);
  }

  /** Each tongue rises, draws in to the middle and shrinks, and then starts again. */
  update(time: number): void {
    const flames = this.#flames;
    const drawn = new THREE.Object3D();
    for (let index = 0; index < flames.count; ++index) {
      // Steps of the golden ratio spread them evenly, in time and round the bowl.
      const age = (time / BURN_TIME + 0.618 * index) % 1;
      drawn.position.setFromCylindricalCoords(0.2 * (1 - age), 2.1 * index, 0.32 + 0.75 * age);
      drawn.position.add(this.#hearths[Math.floor(index / TONGUES)]);
      drawn.scale.set(1, 1.6, 1).multiplyScalar(Math.min(8 * age, 1 - age));
      drawn.rotation.y = index + 2 * age;
      drawn.updateMatrix();
      flames.setMatrixAt(index, drawn.matrix);
      flames.setColorAt(index, HOT.clone().lerp(COOL, Math.min(1, 1.5 * age)));
    }
    flames.instanceMatrix.needsUpdate = true;
    if (flames.instanceColor) flames.instanceColor.needsUpdate = true;
  }
}
