// The 3D picture. It draws only when something has changed.
import {
  type Box3,
  Color,
  Matrix4,
  Mesh,
  PlaneGeometry,
  Raycaster,
  RedFormat,
  ShaderMaterial,
  Vector2,
  Vector3,
  WebGLRenderer,
  WebGLRenderTarget,
} from 'three';
import { Camera } from './camera';
import { type Emphasis, Figures } from './figures';
import type { Pose } from './frame';
import { Pacer } from './pacer';
import { GROUND_FRAGMENT, GROUND_VERTEX } from './shaders';
import { boundsOf, type Hit, pick, reachOf } from './solids';

const CLICK_PIXELS = 5;
/** In bodies. A wider crowd is shown in part, so that those in front can be made out. */
const WIDEST_FIRST_SHOT = 3.2;

export class Stage {
  readonly camera: Camera;
  /** Whether the camera keeps up with the selected character. */
  follows = true;

  private readonly renderer: WebGLRenderer;
  private readonly pacer: Pacer;
  private readonly shadows = new WebGLRenderTarget(1, 1, {
    depthBuffer: false,
    format: RedFormat,
    samples: 4,
  });
  private readonly uniforms = {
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
  private readonly figures = new Figures(this.uniforms);
  /** Floats are exact enough near this, however far the room is from its own origin. */
  private readonly origin = new Vector3();

  private poses: readonly Pose[] = [];
  private emphasis: Emphasis = { skeleton: false };
  private subject?: Box3;
  private followed?: Vector3;
  private floor = 0;
  private needsDrawing = true;

  constructor(
    private readonly canvas: HTMLCanvasElement,
    picked: (hit: Hit | undefined) => void,
  ) {
    this.renderer = new WebGLRenderer({ canvas, antialias: true });
    this.pacer = new Pacer(this.renderer.getContext() as WebGL2RenderingContext);
    this.camera = new Camera(canvas, () => (this.needsDrawing = true));
    this.addGround();
    this.resize();
    new ResizeObserver(() => {
      this.resize();
      this.draw();
    }).observe(canvas);
    canvas.addEventListener('webglcontextrestored', () => (this.needsDrawing = true));

    const pressed = new Vector2();
    canvas.addEventListener('pointerdown', (event) => pressed.set(event.offsetX, event.offsetY));
    canvas.addEventListener('click', (event) => {
      const released = new Vector2(event.offsetX, event.offsetY);
      if (released.distanceTo(pressed) < CLICK_PIXELS) picked(this.pickAt(released));
    });
  }

  /** The side of one square of the grid. */
  get cell(): number {
    return this.uniforms.cell.value;
  }

  show(poses: readonly Pose[], emphasis: Emphasis): void {
    if (emphasis.character !== this.emphasis.character) this.followed = undefined;
    this.poses = poses;
    this.emphasis = emphasis;
    this.needsDrawing = true;

    const selected = poses.filter((pose) => pose.character.name === emphasis.character);
    const bounds = boundsOf(selected);
    this.subject = bounds.isEmpty() ? undefined : bounds;
    if (this.subject) this.follow(this.subject);
  }

  /** Fits the ground to what is shown. Without a `floor`, it goes under the lowest character. */
  setGround(floor?: number): void {
    const size = Math.max(...new Set(this.poses.map((pose) => pose.character.shape.size)));
    const lowestRoot = this.poses.reduce((low, pose) => Math.min(low, pose.root.y), Infinity);
    const lowest = boundsOf(this.poses).min.y;
    this.floor = floor ?? (lowest < lowestRoot - size / 4 ? lowest : lowestRoot);
    this.uniforms.bodySize.value = size;
    this.uniforms.cell.value = 10 ** Math.floor(Math.log10(size));
    this.needsDrawing = true;
  }

  /** Glides to the selected character, or else to them all. */
  frame(first = false): void {
    const bounds = this.subject ?? boundsOf(this.poses);
    if (bounds.isEmpty()) return;
    const centre = bounds.getCenter(new Vector3());
    // One of a crowd is shown with some neighbours, and a whole crowd is far wider than tall.
    const margin = this.poses.length === 1 ? 0.66 : this.subject ? 0.9 : 0.5;
    let radius = Math.max(margin * bounds.getSize(new Vector3()).length(), this.cell / 100);
    if (first) radius = Math.min(radius, WIDEST_FIRST_SHOT * this.uniforms.bodySize.value);
    this.camera.frame(centre, radius);
    if (this.subject) this.followed = centre;
    if (first) this.camera.advance(Infinity);
  }

  /** Which way the camera looks, along the ground. */
  heading(): Vector3 {
    return this.camera.lens.getWorldDirection(new Vector3()).setY(0).normalize();
  }

  advance(seconds: number): void {
    if (this.camera.advance(seconds)) this.needsDrawing = true;
    if (this.pacer.mayDraw() && this.needsDrawing) this.draw();
  }

  // It lets the subject stray a little, so that a swinging arm does not shake the picture.
  private follow(subject: Box3): void {
    const centre = subject.getCenter(new Vector3());
    this.followed ??= centre.clone();
    const strayed = centre.sub(this.followed);
    const slack = this.uniforms.bodySize.value / 5;
    const limit = new Vector3(slack, 2 * slack, slack);
    const beyond = strayed.clone().sub(strayed.clamp(limit.clone().negate(), limit));
    this.followed.add(beyond);
    if (this.follows) this.camera.pursue(beyond);
  }

  private addGround(): void {
    const material = new ShaderMaterial({
      uniforms: this.uniforms,
      vertexShader: GROUND_VERTEX,
      fragmentShader: GROUND_FRAGMENT,
      depthTest: false,
      depthWrite: false,
    });
    const ground = new Mesh(new PlaneGeometry(2, 2), material);
    ground.frustumCulled = false;
    ground.renderOrder = -1;
    this.figures.scene.add(ground);
  }

  private resize(): void {
    const width = Math.max(this.canvas.clientWidth, 1);
    const height = Math.max(this.canvas.clientHeight, 1);
    this.renderer.setDrawingBufferSize(width, height, Math.min(devicePixelRatio, 2));
    // Shadows have fewer pixels, which is also what softens them.
    this.shadows.setSize(Math.ceil(width / 2), Math.ceil(height / 2));
    this.uniforms.blur.value.set(1 / width, 1 / height);
    this.camera.lens.aspect = width / height;
  }

  private pickAt(pixel: Vector2): Hit | undefined {
    const { clientWidth, clientHeight } = this.canvas;
    const caster = new Raycaster();
    const place = new Vector2((2 * pixel.x) / clientWidth - 1, 1 - (2 * pixel.y) / clientHeight);
    caster.setFromCamera(place, this.camera.lens);
    return pick(this.poses, caster.ray, this.emphasis.skeleton, CLICK_PIXELS / clientHeight);
  }

  private aim(): void {
    const { camera, origin, uniforms, subject } = this;
    camera.focus();
    uniforms.eye.value.subVectors(camera.lens.position, origin);
    uniforms.floorHeight.value = this.floor - origin.y;
    uniforms.range.value = 4 * camera.distance + 14 * uniforms.bodySize.value;
    uniforms.screenToRay.value.extractRotation(camera.lens.matrixWorld);
    uniforms.screenToRay.value.multiply(camera.lens.projectionMatrixInverse);
    const centre = subject?.getCenter(new Vector3()).sub(origin);
    const ringed = centre && this.poses.length > 1;
    if (ringed) uniforms.ring.value.set(centre.x, centre.z, 0.4 * uniforms.bodySize.value);
    else uniforms.ring.value.setScalar(0);
  }

  private draw(): void {
    const step = 100 * this.cell;
    this.origin.copy(this.camera.target).divideScalar(step).round().multiplyScalar(step);
    this.aim();
    const near = this.poses.filter((pose) => this.camera.sees(reachOf(pose)));
    this.figures.show(near, this.origin, this.camera.lens.position, this.emphasis);
    this.renderer.setRenderTarget(this.shadows);
    this.renderer.render(this.figures.shadowScene, this.camera.lens);
    this.renderer.setRenderTarget(null);
    this.renderer.render(this.figures.scene, this.camera.lens);
    this.pacer.noteDrawn();
    this.needsDrawing = false;
  }
}
