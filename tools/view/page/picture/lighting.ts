// Lights meshes as shaders.ts lights solids: by a sun, a sky and the ground's bounce.
import {
  Color,
  DataTexture,
  DirectionalLight,
  EquirectangularReflectionMapping,
  LinearFilter,
  MathUtils,
  type Scene,
  type Vector3,
} from 'three';

const SKY = new Color(0.9, 0.94, 1);
const GROUND = new Color(0.42, 0.41, 0.42);

/** Metal shows only what it reflects, so plain lights would leave it black. */
function makeSky(): DataTexture {
  const [width, height] = [64, 32];
  const texels = new Uint8Array(4 * width * height);
  for (let row = 0; row < height; ++row) {
    const color = GROUND.clone().lerp(SKY, MathUtils.smoothstep(row / height, 0.35, 0.65));
    const texel = [...color, 1].map((value) => 255 * value);
    for (let column = 0; column < width; ++column) texels.set(texel, 4 * (row * width + column));
  }
  const sky = new DataTexture(texels, width, height);
  sky.mapping = EquirectangularReflectionMapping;
  sky.magFilter = LinearFilter;
  sky.needsUpdate = true;
  return sky;
}

/** It follows any later change to `toSun`. */
export function addLighting(scene: Scene, toSun: Vector3): void {
  const sun = new DirectionalLight('#fff4e4', 2.1);
  scene.onBeforeRender = () => {
    sun.position.copy(toSun);
    sun.updateMatrixWorld();
  };
  scene.add(sun);
  scene.environment = makeSky();
  scene.environmentIntensity = 0.6;
}
