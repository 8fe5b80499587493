// The 3D picture. It draws only when something has changed.
import {
  Box3,
  NeutralToneMapping,
  PerspectiveCamera,
  Raycaster,
  Vector2,
  Vector3,
  WebGLRenderer,
} from 'three';
import type { Pose } from '../frame';
import { Avatars } from './avatars';
import { Camera, type Orbit } from './camera';
import { type Emphasis, Figures } from './figures';
import { Ground } from './ground';
import { Pacer } from './pacer';
import { Scenery } from './scenery';
import { boundsOf, type Hit, pick, reachOf } from './solids';

export interface Look extends Emphasis {
  meshes: boolean;
  solids: boolean;
  /** Whether the camera keeps up with the subject. */
  follow: boolean;
  /** Whether the subject is all of the poses, as in a file, and not only the selected one. */
  together: boolean;
}

const CLICK_PIXELS = 5;
/** In bodies. A wider crowd is shown in part, so that those in front can be made out. */
const WIDEST_FIRST_SHOT = 3.2;

export class Stage {
  readonly camera: Camera;
  readonly ground = new Ground();
  readonly avatars = new Avatars(this.ground.uniforms.toSun.value, () => this.invalidate());

  private readonly renderer: WebGLRenderer;
  private readonly pacer: Pacer;
  private readonly figures = new Figures(this.ground.uniforms);
  private readonly scenery = new Scenery(this.ground.uniforms.toSun.value);
  /** Floats are exact enough near this, however far the room is from its own origin. */
  private readonly origin = new Vector3();
  /** The camera, relative to that. */
  private readonly lens = new PerspectiveCamera();

  private poses: readonly Pose[] = [];
  private look?: Look;
  private subjects: readonly Pose[] = [];
  /** Their middle, and the point that the camera keeps near it. */
  private centre?: Vector3;
  private followed?: Vector3;
  /** A shot that waits for its subjects' meshes. */
  private shot?: { isFirst: boolean; orbit?: Orbit };
  private needsDrawing = true;

  constructor(
    private readonly canvas: HTMLCanvasElement,
    picked: (hit: Hit | undefined) => void,
  ) {
    this.renderer = new WebGLRenderer({ canvas, antialias: true });
    this.renderer.autoClear = false;
    this.renderer.toneMapping = NeutralToneMapping;
    this.pacer = new Pacer(this.renderer.getContext() as WebGL2RenderingContext);
    this.camera = new Camera(canvas, () => this.invalidate());
    this.figures.scenes.opaque.add(this.ground.mesh);
    this.resize();
    new ResizeObserver(() => {
      this.resize();
      this.draw();
    }).observe(canvas);
    canvas.addEventListener('webglcontextrestored', () => this.invalidate());

    const pressed = new Vector2();
    canvas.addEventListener('pointerdown', (event) => pressed.set(event.offsetX, event.offsetY));
    canvas.addEventListener('click', (event) => {
      const released = new Vector2(event.offsetX, event.offsetY);
      if (released.distanceTo(pressed) < CLICK_PIXELS) picked(this.pickAt(released));
    });
  }

  show(poses: readonly Pose[], look: Look): void {
    if (look.character !== this.look?.character) this.followed = undefined;
    this.poses = poses;
    this.look = look;
    this.invalidate();

    this.subjects = poses.filter((pose) => look.together || pose.character.name === look.character);
    const bounds = boundsOf(this.subjects);
    this.centre = bounds.isEmpty() ? undefined : bounds.getCenter(new Vector3());
    if (this.centre) this.follow(this.centre, look.follow);
  }

  setSolids(triangles: ArrayBuffer): void {
    this.scenery.setTriangles(triangles);
    this.invalidate();
  }

  /** Fits the ground to what is shown. Without a `floor`, it goes under the lowest character. */
  setGround(floor?: number): void {
    const size = Math.max(...new Set(this.poses.map((pose) => pose.character.shape.size)));
    const lowestRoot = this.poses.reduce((low, pose) => Math.min(low, pose.root.y), Infinity);
    const lowest = boundsOf(this.poses).min.y;
    this.ground.height = floor ?? (lowest < lowestRoot - size / 4 ? lowest : lowestRoot);
    this.ground.bodySize = size;
    this.invalidate();
  }

  /** Glides to the subject, or else to them all. */
  frame(): void {
    this.shot ??= { isFirst: false };
  }

  /** Cuts to it instead, from the front unless an `orbit` is given. The sun is in front too. */
  frameFirst(heading: number, orbit?: Orbit): void {
    this.camera.nudge(heading, 0, 1);
    this.ground.uniforms.toSun.value.applyAxisAngle(new Vector3(0, 1, 0), heading);
    this.shot = { isFirst: true, orbit };
  }

  /** Which way the camera looks, along the ground. */
  heading(): Vector3 {
    return this.camera.lens.getWorldDirection(new Vector3()).setY(0).normalize();
  }

  advance(seconds: number): void {
    if (this.shot && !this.subjects.some((pose) => this.isWaiting(pose))) {
      this.takeShot(this.shot.isFirst, this.shot.orbit);
      this.shot = undefined;
    }
    if (this.camera.advance(seconds)) this.invalidate();
    if (this.pacer.mayDraw() && this.needsDrawing) this.draw();
  }

  private invalidate(): void {
    this.needsDrawing = true;
  }

  private isWaiting(pose: Pose): boolean {
    return this.look?.meshes === true && this.avatars.isLoading(pose);
  }

  private takeShot(isFirst: boolean, orbit?: Orbit): void {
    const { camera, ground, subjects, poses } = this;
    const bounds = subjects.length > 0 ? new Box3() : boundsOf(poses);
    for (const pose of subjects) {
      const ofMesh = this.look?.meshes ? this.avatars.boundsOf(pose) : undefined;
      bounds.union(ofMesh ?? boundsOf([pose]));
    }
    if (bounds.isEmpty()) return;
    const isCrowd = poses.length > Math.max(subjects.length, 1);
    // One of a crowd is shown with some neighbours, and a whole crowd is far wider than tall.
    const margin = !isCrowd ? 0.62 : subjects.length > 0 ? 0.9 : 0.5;
    let radius = Math.max(margin * bounds.getSize(new Vector3()).length(), ground.cell / 100);
    if (isFirst && isCrowd) radius = Math.min(radius, WIDEST_FIRST_SHOT * ground.bodySize);

    camera.frame(bounds.getCenter(new Vector3()), radius);
    this.followed = this.centre?.clone();
    if (isFirst) camera.advance(Infinity);
    if (orbit) camera.orbit = orbit;
    this.invalidate();
  }

  // It lets the subject stray a little, so that a swinging arm does not shake the picture.
  private follow(centre: Vector3, moves: boolean): void {
    this.followed ??= centre.clone();
    const strayed = centre.clone().sub(this.followed);
    const slack = this.ground.bodySize / 5;
    const limit = new Vector3(slack, 2 * slack, slack);
    const beyond = strayed.clone().sub(strayed.clamp(limit.clone().negate(), limit));
    this.followed.add(beyond);
    if (moves) this.camera.pursue(beyond);
  }

  private resize(): void {
    const width = Math.max(this.canvas.clientWidth, 1);
    const height = Math.max(this.canvas.clientHeight, 1);
    this.renderer.setDrawingBufferSize(width, height, Math.min(devicePixelRatio, 2));
    this.ground.resize(width, height);
    this.camera.lens.aspect = width / height;
  }

  private pickAt(pixel: Vector2): Hit | undefined {
    const { clientWidth, clientHeight } = this.canvas;
    const caster = new Raycaster();
    const place = new Vector2((2 * pixel.x) / clientWidth - 1, 1 - (2 * pixel.y) / clientHeight);
    caster.setFromCamera(place, this.camera.lens);
    return pick(this.poses, caster.ray, this.look?.skeleton ?? false, CLICK_PIXELS / clientHeight);
  }

  private arrange(): void {
    const { camera, ground, lens, look, origin } = this;
    const step = 100 * ground.cell;
    origin.copy(camera.target).divideScalar(step).round().multiplyScalar(step);
    camera.focus();
    lens.copy(camera.lens).position.sub(origin);
    lens.updateMatrixWorld();
    const isRinged = !look?.together && this.poses.length > 1;
    ground.aim(lens, camera.distance, origin, isRinged ? this.centre : undefined);
    this.scenery.placeAround(origin);

    // Nothing is shown before the first shot is taken, or as a body while its mesh is on its way.
    const shown = this.poses.filter(
      (pose) =>
        !this.shot?.isFirst &&
        !this.isWaiting(pose) &&
        (this.subjects.includes(pose) || camera.sees(reachOf(pose))),
    );
    const meshed = this.avatars.show(look?.meshes ? shown : [], origin);
    this.figures.show(shown, meshed, origin, camera.lens.position, look ?? { skeleton: false });
    this.avatars.scene.visible = meshed.size > 0;
    this.scenery.scene.visible = look?.solids ?? false;
  }

  private draw(): void {
    const { renderer, figures, avatars, ground, lens } = this;
    this.arrange();
    renderer.setRenderTarget(ground.shadows);
    renderer.clear();
    renderer.render(figures.shadowScene, lens);
    avatars.scene.overrideMaterial = ground.shadowMaterial;
    if (avatars.scene.visible) renderer.render(avatars.scene, lens);
    avatars.scene.overrideMaterial = null;

    renderer.setRenderTarget(null);
    renderer.clear();
    const { opaque, glass } = figures.scenes;
    for (const scene of [opaque, avatars.scene, this.scenery.scene, glass]) {
      if (scene.visible) renderer.render(scene, lens);
    }
    this.pacer.noteDrawn();
    this.needsDrawing = false;
  }
}
