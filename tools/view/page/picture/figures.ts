// Draws all that is made of solids, with ghosts and shadows, in a fixed handful of draw calls.
import {
  Color,
  type IUniform,
  MathUtils,
  Scene,
  type ShaderMaterialParameters,
  Vector3,
} from 'three';
import { jointPosition, type Pose } from '../frame';
import { Batch, type Kind } from './batch';
import { GEOMETRIES } from './geometries';
import { forEachHitShape, forEachTarget } from './overlays';
import * as shaders from './shaders';
import { forEachSolid } from './solids';

export interface Emphasis {
  character?: string;
  joint?: number;
  skeleton: boolean;
}

type Layer = Record<Kind, Batch>;

const PICKED = new Color('#ffc531');
const GHOST = new Color('#ff1f8f');
/** Metres of error over which a ghost's joint fades in. */
const GHOST_FADE = [0.01, 0.03] as const;
const SELECTED_GHOST = 0.22;
/** In bodies, from the camera. */
const DISTANT = 14;

export class Figures {
  /** In the order of drawing. Meshes go between them. */
  readonly scenes = { opaque: new Scene(), glass: new Scene() };
  readonly shadowScene = new Scene();
  private readonly layers;

  constructor(private readonly uniforms: Record<string, IUniform>) {
    const { opaque, glass } = this.scenes;
    const lit = { fragmentShader: shaders.SOLID_FRAGMENT };
    const seeThrough = { transparent: true, depthWrite: false };
    const outlined = { fragmentShader: shaders.OUTLINE_FRAGMENT, ...seeThrough };
    // So that a ghost that agrees with its character shows on its surface.
    const lifted = { polygonOffset: true, polygonOffsetFactor: -2, polygonOffsetUnits: -200 };
    const xRay = { defines: { XRAY: true } };
    this.layers = {
      opaque: this.addLayer(opaque, lit),
      translucent: this.addLayer(glass, { ...lit, ...seeThrough }),
      ghosts: this.addLayer(glass, { ...outlined, ...lifted }),
      marks: this.addLayer(glass, { ...lit, ...xRay }),
      outlines: this.addLayer(glass, { ...outlined, ...xRay }),
    };
    for (const [kind, batch] of Object.entries(this.layers.opaque)) {
      const defines = { ROUND: kind === 'round' };
      const vertexShader = shaders.SOLID_SHADOW_VERTEX;
      this.shadowScene.add(batch.mesh({ ...shaders.SHADOW, vertexShader, uniforms, defines }));
    }
  }

  /** Of those that are `meshed`, it draws only what goes over the mesh. */
  show(
    poses: readonly Pose[],
    meshed: ReadonlySet<Pose>,
    origin: Vector3,
    eye: Vector3,
    emphasis: Emphasis,
  ): void {
    const { opaque, translucent, marks, outlines } = this.layers;
    const { skeleton } = emphasis;
    for (const pose of poses) {
      const selected = pose.character.name === emphasis.character;
      const picked = selected ? emphasis.joint : undefined;
      const distant = !selected && pose.root.distanceTo(eye) > DISTANT * pose.character.shape.size;
      const hasMesh = meshed.has(pose);
      if (!hasMesh || skeleton || picked !== undefined) {
        forEachSolid(pose, { skeleton, distant }, (kind, solid, joint) => {
          if (joint === picked) solid.color.lerp(PICKED, 0.9);
          if (!hasMesh) (solid.opacity < 0.99 ? translucent : opaque)[kind].add(solid, origin);
          else if (skeleton && (kind === 'bone' || kind === 'ball')) marks[kind].add(solid, origin);
          else if (joint === picked) outlines[kind].add(solid, origin);
        });
      }
      // A body is not just where the skin is, so over a mesh a faint ghost would be blotches.
      const faintest = selected && !hasMesh ? SELECTED_GHOST : 0;
      if (pose.ghost) this.addGhost(pose, pose.ghost, origin, faintest, distant);
      forEachHitShape(pose, (kind, solid) => outlines[kind].add(solid, origin));
      forEachTarget(pose, (kind, solid) => marks[kind].add(solid, origin));
    }
    for (const layer of Object.values(this.layers)) {
      for (const batch of Object.values(layer)) batch.commit();
    }
  }

  private addGhost(
    pose: Pose,
    ghost: Pose,
    origin: Vector3,
    faintest: number,
    distant: boolean,
  ): void {
    const [drawn, truth] = [new Vector3(), new Vector3()];
    forEachSolid(ghost, { distant }, (kind, solid, joint) => {
      const error = jointPosition(pose, joint, drawn).distanceTo(
        jointPosition(ghost, joint, truth),
      );
      solid.opacity = Math.max(faintest, MathUtils.smoothstep(error, ...GHOST_FADE));
      solid.color.copy(GHOST);
      if (solid.opacity > 0) this.layers.ghosts[kind].add(solid, origin);
    });
  }

  private addLayer(scene: Scene, parameters: ShaderMaterialParameters): Layer {
    const add = (kind: Kind) => {
      const batch = new Batch(GEOMETRIES[kind]);
      const mesh = batch.mesh({
        ...parameters,
        uniforms: this.uniforms,
        vertexShader: shaders.SOLID_VERTEX,
        defines: { ...parameters.defines, BOX: kind === 'box', ROUND: kind === 'round' },
      });
      scene.add(mesh);
      return batch;
    };
    return { box: add('box'), round: add('round'), bone: add('bone'), ball: add('ball') };
  }
}
