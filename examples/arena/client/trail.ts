// The arc that a blade leaves in the air.
import * as THREE from 'three';
import { BLADE } from '../shared/rules.js';

const LIFETIME = 0.16;
/** A cut lasts only some ten frames, so the ribbon is a curve through them. */
const SEGMENTS = 24;

export class Trail extends THREE.Mesh<THREE.PlaneGeometry, THREE.MeshBasicMaterial> {
  /** Where the blade has been, the oldest first. */
  #marks: { time: number; edges: THREE.Vector3[] }[] = [];

  constructor() {
    super(
      new THREE.PlaneGeometry(1, 1, SEGMENTS),
      new THREE.MeshBasicMaterial({
        color: 0xfffbea,
        toneMapped: false,
        vertexColors: true,
        transparent: true,
        depthWrite: false,
        side: THREE.DoubleSide,
      }),
    );
    // It fades toward its tail, and toward the hilt.
    const colors = [0.1, 1].flatMap((opacity) =>
      Array.from({ length: SEGMENTS + 1 }, (_, at) => [1, 1, 1, (opacity * at) / SEGMENTS]),
    );
    this.geometry.setAttribute('color', new THREE.Float32BufferAttribute(colors.flat(), 4));
    this.frustumCulled = false;
  }

  /** Give it the sword while that is cutting. */
  update(sword: THREE.Object3D | undefined, time: number): void {
    this.#marks = this.#marks.filter((mark) => mark.time > time - LIFETIME && mark.time < time);
    if (sword) {
      const edges = [0.3 * BLADE.end, BLADE.end].map((y) =>
        sword.localToWorld(new THREE.Vector3(0, y, 0)),
      );
      this.#marks.push({ time, edges });
    }
    this.visible = this.#marks.length > 1;
    if (!this.visible) return;
    const points = [0, 1].flatMap((edge) =>
      new THREE.CatmullRomCurve3(this.#marks.map(({ edges }) => edges[edge])).getPoints(SEGMENTS),
    );
    this.geometry.setFromPoints(points);
  }

  dispose(): void {
    this.geometry.dispose();
    this.material.dispose();
  }
}
