// An orbit camera that can glide to a subject and keep up with it.
import {
  Frustum,
  MathUtils,
  Matrix4,
  PerspectiveCamera,
  type Sphere,
  Spherical,
  Vector3,
} from 'three';
import { OrbitControls } from 'three/addons/controls/OrbitControls.js';

const FIELD_OF_VIEW = 32;
const GLIDE_SECONDS = 0.16;

/** From the target to the camera. */
export type Orbit = [x: number, y: number, z: number];

export class Camera {
  readonly lens = new PerspectiveCamera(FIELD_OF_VIEW);
  private readonly controls: OrbitControls;
  private readonly frustum = new Frustum();
  /** What is left of a glide: how far to shift, and the logarithm of how far to back away. */
  private readonly shift = new Vector3();
  private zoom = 0;

  constructor(canvas: HTMLCanvasElement, changed: () => void) {
    this.lens.position.setFromSphericalCoords(5, MathUtils.degToRad(76), MathUtils.degToRad(28));
    this.controls = new OrbitControls(this.lens, canvas);
    this.controls.maxPolarAngle = MathUtils.degToRad(110);
    this.controls.addEventListener('change', changed);
  }

  get target(): Vector3 {
    return this.controls.target;
  }

  get distance(): number {
    return this.lens.position.distanceTo(this.target);
  }

  get orbit(): Orbit {
    return this.lens.position.clone().sub(this.target).toArray();
  }

  set orbit(orbit: Orbit) {
    this.lens.position.fromArray(orbit).add(this.target);
    this.controls.update();
  }

  /** Starts a glide to where a sphere fills the picture. */
  frame(centre: Vector3, radius: number): void {
    const half = Math.tan(MathUtils.degToRad(FIELD_OF_VIEW / 2)) * Math.min(this.lens.aspect, 1);
    this.shift.subVectors(centre, this.target);
    this.zoom = Math.log(radius / half / this.distance);
  }

  /** Adds to the glide, so that what the user has panned by is kept. */
  pursue(movement: Vector3): void {
    this.shift.add(movement);
  }

  /** Angles are radians, and `zoom` multiplies the distance. */
  nudge(around: number, down: number, zoom: number): void {
    const orbit = new Spherical().setFromVector3(this.lens.position.sub(this.target));
    orbit.set(orbit.radius * zoom, orbit.phi + down, orbit.theta + around).makeSafe();
    this.lens.position.setFromSpherical(orbit).add(this.target);
    this.controls.update();
  }

  /** Glides on, and says whether it moved. An infinite time ends the glide. */
  advance(seconds: number): boolean {
    if (this.shift.length() / this.distance + Math.abs(this.zoom) < 1e-3) return false;
    const share = 1 - Math.exp(-seconds / GLIDE_SECONDS);
    const offset = this.lens.position.sub(this.target).multiplyScalar(Math.exp(this.zoom * share));
    offset.add(this.target.addScaledVector(this.shift, share));
    this.shift.multiplyScalar(1 - share);
    this.zoom *= 1 - share;
    this.controls.update();
    return true;
  }

  /** Call before drawing. Its depth range follows its distance, so any scale of rig works. */
  focus(): void {
    this.lens.near = this.distance / 40;
    this.lens.far = this.distance * 400;
    this.lens.updateProjectionMatrix();
    this.lens.updateMatrixWorld();
    const { projectionMatrix, matrixWorldInverse } = this.lens;
    this.frustum.setFromProjectionMatrix(
      new Matrix4().multiplyMatrices(projectionMatrix, matrixWorldInverse),
    );
  }

  /** As of the last focus(). */
  sees(sphere: Sphere): boolean {
    return this.frustum.intersectsSphere(sphere);
  }
}
