// Draws every character, with ghosts and shadows, in a fixed handful of draw calls.
import {
  BoxGeometry,
  type BufferGeometry,
  Color,
  CustomBlending,
  type IUniform,
  LatheGeometry,
  MathUtils,
  MaxEquation,
  Scene,
  type ShaderMaterialParameters,
  SphereGeometry,
  Vector2,
  Vector3,
} from 'three';
import { Batch } from './batch';
import { jointPosition, type Pose } from './frame';
import * as shaders from './shaders';
import { forEachSolid, type Kind } from './solids';

export interface Emphasis {
  character?: string;
  joint?: number;
  skeleton: boolean;
}

const PICKED = new Color('#ffc531');
const GHOST = new Color('#ff1f8f');
/** Metres of error over which a ghost's joint fades in. */
const GHOST_FADE = [0.01, 0.03] as const;
const SELECTED_GHOST = 0.22;
/** In bodies, from the camera. */
const DISTANT = 20;

function boneGeometry(): BufferGeometry {
  const outline = [new Vector2(0, -0.5), new Vector2(0.62, -0.3), new Vector2(0.12, 0.5)];
  const geometry = new LatheGeometry(outline, 4, Math.PI / 4).toNonIndexed();
  geometry.computeVertexNormals();
  return geometry;
}

const SHAPES: Record<Kind, () => BufferGeometry> = {
  box: () => new BoxGeometry(),
  bone: boneGeometry,
  ball: () => new SphereGeometry(0.5, 12, 8),
};

export class Figures {
  readonly scene = new Scene();
  readonly shadowScene = new Scene();
  private readonly opaque: Record<Kind, Batch>;
  private readonly translucent: Record<Kind, Batch>;
  private readonly ghosts: Record<Kind, Batch>;

  constructor(private readonly uniforms: Record<string, IUniform>) {
    const seeThrough = { transparent: true, depthWrite: false };
    this.opaque = this.addLayer({ fragmentShader: shaders.SOLID_FRAGMENT });
    this.translucent = this.addLayer({ fragmentShader: shaders.SOLID_FRAGMENT, ...seeThrough });
    this.ghosts = this.addLayer({
      fragmentShader: shaders.GHOST_FRAGMENT,
      ...seeThrough,
      // So that a ghost that agrees with its character shows on its surface.
      polygonOffset: true,
      polygonOffsetFactor: -2,
      polygonOffsetUnits: -200,
    });
    const shadow: ShaderMaterialParameters = {
      uniforms,
      vertexShader: shaders.SHADOW_VERTEX,
      fragmentShader: shaders.SHADOW_FRAGMENT,
      blending: CustomBlending,
      blendEquation: MaxEquation,
      depthTest: false,
    };
    for (const batch of Object.values(this.opaque)) this.shadowScene.add(batch.mesh(shadow));
  }

  show(poses: readonly Pose[], origin: Vector3, eye: Vector3, emphasis: Emphasis): void {
    for (const pose of poses) {
      const selected = pose.character.name === emphasis.character;
      const picked = selected ? emphasis.joint : undefined;
      const distant = !selected && pose.root.distanceTo(eye) > DISTANT * pose.character.shape.size;
      forEachSolid(pose, { skeleton: emphasis.skeleton, distant }, (kind, solid, joint) => {
        solid.centre.sub(origin);
        if (joint === picked) solid.color.lerp(PICKED, 0.9);
        (solid.opacity < 0.99 ? this.translucent : this.opaque)[kind].add(solid);
      });
      if (pose.ghost)
        this.addGhost(pose, pose.ghost, origin, selected ? SELECTED_GHOST : 0, distant);
    }
    for (const scene of [this.scene, this.shadowScene]) scene.position.copy(origin);
    for (const layer of [this.opaque, this.translucent, this.ghosts]) {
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
      solid.centre.sub(origin);
      solid.color.copy(GHOST);
      if (solid.opacity > 0) this.ghosts[kind].add(solid);
    });
  }

  private addLayer(parameters: ShaderMaterialParameters): Record<Kind, Batch> {
    const add = (kind: Kind) => {
      const batch = new Batch(SHAPES[kind]());
      const mesh = batch.mesh({
        ...parameters,
        uniforms: this.uniforms,
        vertexShader: shaders.SOLID_VERTEX,
        defines: { BOX: kind === 'box' },
      });
      this.scene.add(mesh);
      return batch;
    };
    return { box: add('box'), bone: add('bone'), ball: add('ball') };
  }
}
