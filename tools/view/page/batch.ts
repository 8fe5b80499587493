import {
  type BufferGeometry,
  Color,
  DynamicDrawUsage,
  InstancedBufferGeometry,
  InstancedInterleavedBuffer,
  InterleavedBufferAttribute,
  type Material,
  Mesh,
  Quaternion,
  Vector3,
} from 'three';

/** One copy of a unit shape. */
export class Solid {
  readonly centre = new Vector3();
  readonly rotation = new Quaternion();
  readonly size = new Vector3();
  readonly color = new Color();
  readonly glow = new Color();
  opacity = 1;
}

/** Each attribute's size and offset. */
const LAYOUT = { centre: [3, 0], rotation: [4, 3], size: [3, 7], tint: [4, 10], glow: [3, 14] };
const STRIDE = 17;

/** Any number of copies of one shape, in one draw call. */
export class Batch {
  private readonly geometry = new InstancedBufferGeometry();
  private buffer: InstancedInterleavedBuffer;
  private count = 0;

  constructor(shape: BufferGeometry) {
    this.geometry.setIndex(shape.index);
    for (const name of ['position', 'normal']) {
      this.geometry.setAttribute(name, shape.getAttribute(name));
    }
    this.geometry.instanceCount = 0;
    this.buffer = this.adopt(new Float32Array(64 * STRIDE));
  }

  mesh(material: Material): Mesh {
    const mesh = new Mesh(this.geometry, material);
    mesh.frustumCulled = false;
    return mesh;
  }

  add(solid: Solid): void {
    const at = STRIDE * this.count++;
    if (at === this.buffer.array.length) {
      const larger = new Float32Array(2 * at);
      larger.set(this.buffer.array);
      this.geometry.dispose();
      this.buffer = this.adopt(larger);
    }
    const { array } = this.buffer;
    solid.centre.toArray(array, at);
    solid.rotation.toArray(array, at + 3);
    solid.size.toArray(array, at + 7);
    solid.color.toArray(array, at + 10);
    array[at + 13] = solid.opacity;
    solid.glow.toArray(array, at + 14);
  }

  /** Shows what has been added since the last call, in place of what came before. */
  commit(): void {
    this.geometry.instanceCount = this.count;
    if (this.count === 0) return;
    this.buffer.clearUpdateRanges();
    this.buffer.addUpdateRange(0, STRIDE * this.count);
    this.buffer.needsUpdate = true;
    this.count = 0;
  }

  private adopt(values: Float32Array): InstancedInterleavedBuffer {
    const buffer = new InstancedInterleavedBuffer(values, STRIDE).setUsage(DynamicDrawUsage);
    for (const [name, [size, offset]] of Object.entries(LAYOUT)) {
      this.geometry.setAttribute(name, new InterleavedBufferAttribute(buffer, size, offset));
    }
    return buffer;
  }
}
