// The level's pieces in stone and wood, and the trimmings that nobody can bump into.
import * as THREE from 'three';
import * as level from '../../shared/level.js';
import { yawOf } from '../../shared/walker.js';
import { Batches, tiled } from './batches.js';
import { banner, courses } from './textures.js';

const { HALF_WIDTH, WALL_HEIGHT } = level;
const QUARTERS = [0, 1, 2, 3].map((quarter) => (quarter * Math.PI) / 2);

const matte = (look: THREE.MeshStandardMaterialParameters) =>
  new THREE.MeshStandardMaterial({ roughness: 1, ...look });

function palette() {
  const cloth = (color: string) =>
    matte({ map: banner(color), alphaTest: 0.5, side: THREE.DoubleSide });
  return {
    paving: matte({ map: courses(0xb09d7e, 4, 4) }),
    masonry: matte({ map: courses(0x8f8d88, 5, 11) }),
    coping: matte({ map: courses(0xc6b9a2, 3, 1) }),
    worn: matte({ map: courses(0xaa9d88, 3, 1) }),
    planks: matte({ map: courses(0xa57c50, 1, 14) }),
    timber: matte({ color: 0x5d3c22 }),
    slate: matte({ color: 0x3f5a86, flatShading: true }),
    inlay: matte({ color: 0x9a6a4c }),
    banners: [cloth('#a82820'), cloth('#24509e')],
  };
}

function box(width: number, height: number, depth: number, x: number, bottom: number, z: number) {
  return new THREE.BoxGeometry(width, height, depth).translate(x, bottom + height / 2, z);
}

function filling(bounds: THREE.Box3): THREE.BufferGeometry {
  const { x, y, z } = bounds.getSize(new THREE.Vector3());
  const centre = bounds.getCenter(new THREE.Vector3());
  return tiled(box(x, y, z, centre.x, bounds.min.y, centre.z));
}

class Castle extends Batches {
  readonly #is = palette();

  /** Masonry under a slab that juts out a little. */
  addBlock(bounds: THREE.Box3, slab: number, top = this.#is.coping): void {
    const [below, above] = [bounds.clone(), bounds.clone()];
    below.max.y = above.min.y = bounds.max.y - slab;
    this.add(this.#is.masonry, filling(below));
    this.add(top, filling(above.expandByVector(new THREE.Vector3(0.03, 0, 0.03))));
  }

  addPiece(piece: level.Piece): void {
    const bounds = level.boundsOf(piece);
    if (piece.kind === 'stairs') this.addStairs(piece);
    else if (piece.kind === 'ramp') this.addRamp(piece);
    else if (piece.kind === 'crate') this.addCrate(bounds);
    else this.addBlock(bounds, 0.16, piece.kind === 'terrace' ? this.#is.paving : undefined);
  }

  /** Every other tread is darker, or from above they would all run together. */
  addStairs(stairs: level.Slope): void {
    level.stepsOf(stairs).forEach((step, index) => {
      step.max.y -= 0.002; // Or the top one would flicker against its terrace.
      this.addBlock(step, 0.06, index % 2 ? this.#is.coping : this.#is.worn);
    });
  }

  /** It is made climbing toward +Z, and then put in its place. */
  addRamp(ramp: level.Slope): void {
    const { uphill, run, width } = level.courseOf(ramp);
    const { x, z } = level.boundsOf(ramp).getCenter(new THREE.Vector3());
    const place = (shape: THREE.BufferGeometry) => shape.rotateY(yawOf(uphill)).translate(x, 0, z);
    const tilt = (shape: THREE.BufferGeometry) =>
      place(shape.rotateX(-Math.atan2(ramp.top, run)).translate(0, ramp.top / 2, 0));
    const length = Math.hypot(run, ramp.top);
    this.add(this.#is.planks, tilt(tiled(box(width, 0.08, length, 0, -0.08, 0))));
    for (const side of [-width / 2, width / 2]) {
      this.add(this.#is.timber, tilt(box(0.14, 0.22, length, side, -0.18, 0)));
    }
    const profile = new THREE.Shape().moveTo(-run / 2, -0.1).lineTo(run / 2, -0.1);
    profile.lineTo(run / 2, ramp.top - 0.1);
    const wedge = new THREE.ExtrudeGeometry(profile, { depth: width, bevelEnabled: false });
    this.add(
      this.#is.masonry,
      tiled(place(wedge.translate(0, 0, -width / 2).rotateY(-Math.PI / 2))),
    );
  }

  addCrate(bounds: THREE.Box3): void {
    const { x, z } = bounds.getCenter(new THREE.Vector3());
    const side = bounds.max.y;
    const edge = side / 2 - 0.05;
    this.add(this.#is.planks, filling(bounds.clone().expandByScalar(-0.03)));
    for (const quarter of QUARTERS) {
      const rails = [0, side - 0.1].map((bottom) => box(side - 0.2, 0.1, 0.1, 0, bottom, edge));
      const frame = [box(0.1, side, 0.1, edge, 0, edge), ...rails];
      this.add(this.#is.timber, ...frame.map((bar) => bar.rotateY(quarter).translate(x, 0, z)));
    }
  }

  addFloor(): void {
    this.add(this.#is.paving, tiled(box(2 * HALF_WIDTH, 0.2, 2 * HALF_WIDTH, 0, -0.2, 0)));
    const rings = [
      new THREE.RingGeometry(2.7, 2.95, 64),
      new THREE.RingGeometry(2.45, 2.53, 64),
      new THREE.RingGeometry(0.55, 0.9, 4),
    ];
    this.add(
      this.#is.inlay,
      ...rings.map((ring) => ring.rotateX(-Math.PI / 2).translate(0, 0.004, 0)),
    );
  }

  /** The north wall's battlements and banners, and the tower at its end, turned to each side. */
  addSide(quarter: number): void {
    const turn = (shape: THREE.BufferGeometry) => shape.rotateY(QUARTERS[quarter]);
    const wall = -HALF_WIDTH;
    for (let x = -10.4; x < 11; x += 1.6) {
      this.add(this.#is.masonry, tiled(turn(box(0.9, 0.6, 0.5, x, WALL_HEIGHT, wall - 0.25))));
      this.add(this.#is.coping, tiled(turn(box(1, 0.1, 0.6, x, WALL_HEIGHT + 0.6, wall - 0.25))));
    }
    // The terrace hides the middle of the north wall, so its banners fly from poles.
    const [places, top] = quarter ? [[-8, -3.2, 3.2, 8], 3.1] : [[-3.2, 0, 3.2], 5.6];
    for (const x of places) {
      const cloth = new THREE.PlaneGeometry(1.1, 2.2).translate(x, top - 1.1, wall + 0.1);
      this.add(this.#is.banners[quarter % 2], turn(cloth));
      this.add(this.#is.timber, turn(box(1.35, 0.07, 0.07, x, top, wall + 0.1)));
      if (!quarter) this.add(this.#is.timber, turn(box(0.1, 4.2, 0.1, x, 1.8, wall + 0.02)));
    }
    this.addTower((shape) => turn(shape.translate(HALF_WIDTH + 1.5, 0, wall - 1.5)));
  }

  addTower(place: (shape: THREE.BufferGeometry) => THREE.BufferGeometry): void {
    const drum = (top: number, bottom: number, height: number, y: number) =>
      new THREE.CylinderGeometry(top, bottom, height, 12).translate(0, y + height / 2, 0);
    const shaft = drum(2, 2.1, 6.4, 0);
    const { uv } = shaft.attributes;
    // Three tiles round, and as high as the walls' are.
    for (let at = 0; at < uv.count; ++at) uv.setXY(at, 3 * uv.getX(at), 1.6 * uv.getY(at));
    this.add(this.#is.masonry, place(shaft));
    this.add(this.#is.coping, place(drum(2.4, 2, 0.5, 6.2)));
    this.add(this.#is.slate, place(drum(1.5, 2.75, 1.1, 6.7)), place(drum(0, 1.5, 2.8, 7.8)));
    for (const quarter of QUARTERS) {
      this.add(
        this.#is.timber,
        place(box(0.3, 0.95, 0.2, 0, 4.6, 1.94).rotateY(quarter + Math.PI / 4)),
      );
    }
  }
}

export function castle(): THREE.Group {
  const built = new Castle();
  built.addFloor();
  for (const piece of level.LEVEL) built.addPiece(piece);
  for (const quarter of QUARTERS.keys()) built.addSide(quarter);
  return built.merge({ hasShadows: true });
}
