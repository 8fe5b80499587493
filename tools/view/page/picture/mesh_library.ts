// Loads the glTF of each rig that has one, once.
import { AnimationClip, Light, Mesh, type Object3D, Texture } from 'three';
import {
  type GLTF,
  GLTFLoader,
  type GLTFLoaderPlugin,
  type GLTFParser,
} from 'three/addons/loaders/GLTFLoader.js';
import { Failure, fetchBytes } from '../server';

/** Characters come and go, so this many meshes are kept while none wears them. */
const MOST_SPARE = 4;
const RETRY_MS = 1000;

/**
 * The loader would fetch each image from a `blob:` address, which the page's policy forbids. So this
 * decodes them from the bytes. It also skips the clips, since poses come ready made.
 */
function withoutFetching(parser: GLTFParser): GLTFLoaderPlugin {
  const { images } = parser.json as { images: { bufferView?: number }[] };
  const decoded = new Map<number, Promise<Texture>>();
  const decode = async (index: number) => {
    const bytes = (await parser.getDependency(
      'bufferView',
      images[index].bufferView ?? -1,
    )) as ArrayBuffer;
    const options = { premultiplyAlpha: 'none', colorSpaceConversion: 'none' } as const;
    return new Texture(await createImageBitmap(new Blob([bytes]), options));
  };
  parser.loadImageSource = async (index) => {
    const texture = decoded.get(index) ?? decode(index);
    decoded.set(index, texture);
    return (await texture).clone();
  };
  parser.loadAnimation = () => Promise.resolve(new AnimationClip());
  return { name: 'POSEWIRE_view' };
}

export function isMesh(object: Object3D): object is Mesh {
  return object instanceof Mesh;
}

function free({ scene }: GLTF): void {
  scene.traverse((object) => {
    if (!isMesh(object)) return;
    object.geometry.dispose();
    for (const material of [object.material].flat()) {
      for (const value of Object.values(material)) if (value instanceof Texture) value.dispose();
      material.dispose();
    }
  });
}

export class MeshLibrary {
  private readonly loader = new GLTFLoader().register(withoutFetching);
  private readonly meshes = new Map<string, GLTF | Error | 'loading'>();

  constructor(private readonly changed: () => void) {}

  /** Starts loading it if need be. */
  get(id: string): GLTF | Error | 'loading' {
    if (!this.meshes.has(id)) void this.load(id);
    return this.meshes.get(id) ?? 'loading';
  }

  /** Frees the oldest of those that are not wanted. */
  prune(wanted: ReadonlySet<string>): void {
    const spare = [...this.meshes].filter(([id, mesh]) => !wanted.has(id) && mesh !== 'loading');
    for (const [id, mesh] of spare.slice(0, -MOST_SPARE)) {
      if (typeof mesh === 'object' && 'scene' in mesh) free(mesh);
      this.meshes.delete(id);
    }
  }

  private async load(id: string): Promise<void> {
    this.meshes.set(id, 'loading');
    try {
      const gltf = await this.loader.parseAsync(await fetchBytes('mesh', { id }), '');
      // A file's own lamps would light a whole crowd, once for each character.
      gltf.scene.traverse((object) => object instanceof Light && object.layers.disableAll());
      this.meshes.set(id, gltf);
    } catch (error) {
      if (error instanceof Failure) {
        await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
        this.meshes.delete(id);
      } else {
        this.meshes.set(id, error instanceof Error ? error : new Error(String(error)));
      }
    }
    this.changed();
  }
}
