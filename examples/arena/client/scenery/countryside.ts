// What shows over the walls: pines, hills and clouds.
import * as THREE from 'three';
import { Batches } from './batches.js';
import { vary } from './textures.js';

const faceted = (color: number) =>
  new THREE.MeshStandardMaterial({ color, flatShading: true, roughness: 1 });

/** Gives `count` places that are scattered round a ring. */
function ring(count: number, radius: number, spread: number): [x: number, z: number][] {
  return Array.from({ length: count }, (_, index) => {
    const angle = (2 * Math.PI * (index + vary(0.4))) / count;
    const distance = radius + vary(spread);
    return [distance * Math.sin(angle), distance * Math.cos(angle)];
  });
}

export function countryside(): THREE.Group {
  const land = new Batches();
  const meadow = new THREE.RingGeometry(12.5, 400, 8).rotateX(-Math.PI / 2).translate(0, -0.1, 0);
  land.add(faceted(0x6f8f45), meadow);

  const needles = [faceted(0x2f6440), faceted(0x4a7c3e)];
  ring(70, 30, 8).forEach(([x, z], index) => {
    const size = 2.6 + vary(0.8);
    for (const tier of [0, 1, 2]) {
      const cone = new THREE.ConeGeometry(size * (1 - 0.24 * tier), 1.7 * size, 7, 1, true);
      land.add(
        needles[index % 2],
        cone.rotateY(vary(3)).translate(x, size * (1.1 + 0.8 * tier), z),
      );
    }
  });

  const rock = faceted(0x5d7392);
  for (const [x, z] of ring(18, 150, 25)) {
    const height = 42 + vary(16);
    const peak = new THREE.ConeGeometry(1.25 * height, height, 6, 1, true);
    land.add(rock, peak.rotateY(vary(3)).translate(x, height / 2 - 1, z));
  }

  const vapour = new THREE.MeshBasicMaterial({ color: 0xfff6ea, fog: false });
  for (const [x, z] of ring(11, 240, 30)) {
    const y = 85 + vary(25);
    for (const along of [-1, 0, 1]) {
      const puff = new THREE.SphereGeometry(13 - 4 * Math.abs(along), 12, 5, 0, 7, 0, Math.PI / 2);
      puff
        .scale(1.5, 0.75, 1)
        .translate(16 * along, 0, 0)
        .rotateY(Math.atan2(x, z));
      land.add(vapour, puff.translate(x, y, z));
    }
  }
  return land.merge({ hasShadows: false });
}
