// Sparks and dust.
import * as THREE from 'three';

interface Kind {
  material: THREE.Material;
  size: number;
  /** How much longer it is drawn along its way than across. */
  streak: number;
  speed: number;
  gravity: number;
  lifetime: number;
}

export const SPARKS: Kind = {
  material: new THREE.MeshBasicMaterial({ color: 0xffdf70, toneMapped: false }),
  size: 0.016,
  streak: 7,
  speed: 5,
  gravity: 12,
  lifetime: 0.4,
};

export const DUST: Kind = {
  material: new THREE.MeshBasicMaterial({ color: 0xf2e2c4, transparent: true, opacity: 0.3 }),
  size: 0.1,
  streak: 1,
  speed: 0.6,
  gravity: -0.6,
  lifetime: 0.45,
};

const MOST = 256;

export class Particles extends THREE.InstancedMesh {
  #alive: { position: THREE.Vector3; velocity: THREE.Vector3; age: number }[] = [];

  constructor(private readonly kind: Kind) {
    super(new THREE.IcosahedronGeometry(kind.size), kind.material, MOST);
    this.frustumCulled = false;
  }

  burst(at: THREE.Vector3Like, count: number): void {
    for (let made = 0; made < count && this.#alive.length < MOST; ++made) {
      const speed = this.kind.speed * THREE.MathUtils.randFloat(0.4, 1);
      const velocity = new THREE.Vector3().randomDirection().multiplyScalar(speed);
      velocity.y = Math.abs(velocity.y);
      this.#alive.push({ position: new THREE.Vector3().copy(at), velocity, age: 0 });
    }
  }

  update(seconds: number): void {
    const { gravity, lifetime, streak } = this.kind;
    this.#alive = this.#alive.filter((particle) => (particle.age += seconds) < lifetime);
    const drawn = new THREE.Object3D();
    this.#alive.forEach(({ position, velocity, age }, index) => {
      velocity.y -= gravity * seconds;
      drawn.position.copy(position.addScaledVector(velocity, seconds));
      drawn.lookAt(position.clone().add(velocity));
      drawn.scale.set(1, 1, streak).multiplyScalar(1 - (age / lifetime) ** 2);
      drawn.updateMatrix();
      this.setMatrixAt(index, drawn.matrix);
    });
    this.count = this.#alive.length;
    this.instanceMatrix.needsUpdate = true;
  }
}
