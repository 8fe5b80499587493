// The backdrop: a sky, a grid that fades into haze, and the shadows on it.
import {
  Color,
  Matrix4,
  Mesh,
  type PerspectiveCamera,
  PlaneGeometry,
  RedFormat,
  ShaderMaterial,
  Vector2,
  Vector3,
  WebGLRenderTarget,
} from 'three';
import { GROUND_FRAGMENT, GROUND_VERTEX, MESH_SHADOW_VERTEX, SHADOW } from './shaders';

export class Ground {
  height = 0;
  readonly shadows = new WebGLRenderTarget(1, 1, {
    depthBuffer: false,
    format: RedFormat,
    samples: 4,
  });
  /** Solids are lit, and cast their shadows, by these too. */
  readonly uniforms = {
    toSun: { value: new Vector3(-0.5, 0.85, 0.55).normalize() },
    eye: { value: new Vector3() },
    floorHeight: { value: 0 },
    bodySize: { value: 1 },
    cell: { value: 1 },
    range: { value: 1 },
    ring: { value: new Vector3() },
    ringColor: { value: new Color('#0c9fb3') },
    screenToRay: { value: new Matrix4() },
    shadows: { value: this.shadows.texture },
    blur: { value: new Vector2() },
  };
  readonly mesh = new Mesh(
    new PlaneGeometry(2, 2),
    new ShaderMaterial({
      uniforms: this.uniforms,
      vertexShader: GROUND_VERTEX,
      fragmentShader: GROUND_FRAGMENT,
      depthTest: false,
      depthWrite: false,
    }),
  );
  /** Draws any mesh as its shadow. */
  readonly shadowMaterial = new ShaderMaterial({
    ...SHADOW,
    uniforms: this.uniforms,
    vertexShader: MESH_SHADOW_VERTEX,
  });

  constructor() {
    this.mesh.frustumCulled = false;
    this.mesh.renderOrder = -1;
  }

  get bodySize(): number {
    return this.uniforms.bodySize.value;
  }

  set bodySize(size: number) {
    this.uniforms.bodySize.value = size;
    this.uniforms.cell.value = 10 ** Math.floor(Math.log10(size));
  }

  /** The side of one square of the grid. */
  get cell(): number {
    return this.uniforms.cell.value;
  }

  resize(width: number, height: number): void {
    // Shadows have fewer pixels, which is also what softens them.
    this.shadows.setSize(Math.ceil(width / 2), Math.ceil(height / 2));
    this.uniforms.blur.value.set(1 / width, 1 / height);
  }

  /** `lens` is relative to `origin`, and is `distance` from what it looks at. */
  aim(lens: PerspectiveCamera, distance: number, origin: Vector3, ringed?: Vector3): void {
    const { uniforms, bodySize } = this;
    uniforms.eye.value.copy(lens.position);
    uniforms.floorHeight.value = this.height - origin.y;
    uniforms.range.value = 4 * distance + 14 * bodySize;
    uniforms.screenToRay.value.extractRotation(lens.matrixWorld);
    uniforms.screenToRay.value.multiply(lens.projectionMatrixInverse);
    if (ringed) uniforms.ring.value.set(ringed.x - origin.x, ringed.z - origin.z, 0.4 * bodySize);
    else uniforms.ring.value.setScalar(0);
  }
}
