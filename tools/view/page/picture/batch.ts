import {
  BufferAttribute,
  type BufferGeometry,
  Color,
  DataTexture,
  FloatType,
  InstancedBufferGeometry,
  Mesh,
  Quaternion,
  RGBAFormat,
  ShaderMaterial,
  type ShaderMaterialParameters,
  Vector3,
} from 'three';

/** `round` is a box with rounded edges, and so also a capsule. */
export type Kind = 'box' | 'round' | 'bone' | 'ball';

/** One copy of a unit shape. */
export class Solid {
  readonly centre = new Vector3();
  readonly rotation = new Quaternion();
  readonly size = new Vector3();
  readonly color = new Color();
  readonly glow = new Color(0);
  opacity = 1;
  /** Of the edges of one that is round. */
  radius = 0;
}

/** Solids in one row of the texture, and in one instance. */
const ROW = 128;
/** Centre, rotation, size with radius, tint and glow. */
const TEXELS = 5;
const FLOATS = 4 * TEXELS;

const place = new Vector3();

/** A row's worth of a shape, with each vertex knowing the first texel of its solid. */
function fillRow(row: InstancedBufferGeometry, shape: BufferGeometry): void {
  const repeated = (values: ArrayLike<number>, step = 0) =>
    Array.from({ length: ROW }, (_, copy) =>
      Array.from(values, (value) => value + copy * step),
    ).flat();
  const floats = (values: number[], size: number) =>
    new BufferAttribute(new Float32Array(values), size);
  const vertices = shape.getAttribute('position').count;
  row.setIndex(repeated(shape.index?.array ?? [...Array(vertices).keys()], vertices));
  for (const name of ['position', 'normal']) {
    row.setAttribute(name, floats(repeated(shape.getAttribute(name).array), 3));
  }
  row.setAttribute('column', floats(repeated(new Float32Array(vertices), TEXELS), 1));
}

/**
 * Any number of copies of one shape, in one draw call. An instance is a row of copies and not one,
 * because tiny instances waste much of a GPU, and cost a software renderer a whole draw each.
 */
export class Batch {
  private readonly geometry = new InstancedBufferGeometry();
  private readonly meshes: Mesh[] = [];
  private values = new Float32Array(ROW * FLOATS);
  private readonly solids = { value: this.makeTexture() };
  private count = 0;

  /** Most batches are never used, so the shape is made when the first solid is shown. */
  constructor(private readonly makeShape: () => BufferGeometry) {}

  mesh(parameters: ShaderMaterialParameters): Mesh {
    const uniforms = { ...parameters.uniforms, solids: this.solids };
    const mesh = new Mesh(this.geometry, new ShaderMaterial({ ...parameters, uniforms }));
    mesh.frustumCulled = false;
    this.meshes.push(mesh);
    return mesh;
  }

  add(solid: Solid, origin: Vector3): void {
    const at = FLOATS * this.count++;
    if (at === this.values.length) this.grow();
    const { values } = this;
    place.subVectors(solid.centre, origin).toArray(values, at);
    solid.rotation.toArray(values, at + 4);
    solid.size.toArray(values, at + 8);
    values[at + 11] = solid.radius;
    solid.color.toArray(values, at + 12);
    values[at + 15] = solid.opacity;
    solid.glow.toArray(values, at + 16);
  }

  /** Shows what has been added since the last call, in place of what came before. */
  commit(): void {
    const { count, geometry } = this;
    if (count > 0 && !geometry.index) fillRow(geometry, this.makeShape());
    const rows = Math.ceil(count / ROW);
    // The rest of the last row has no size, and so draws nothing.
    this.values.fill(0, FLOATS * count, FLOATS * ROW * rows);
    geometry.instanceCount = rows;
    geometry.setDrawRange(0, ((geometry.index?.count ?? 0) / ROW) * Math.min(count, ROW));
    for (const mesh of this.meshes) mesh.visible = count > 0;
    this.solids.value.needsUpdate = true;
    this.count = 0;
  }

  private grow(): void {
    const larger = new Float32Array(2 * this.values.length);
    larger.set(this.values);
    this.values = larger;
    this.solids.value.dispose();
    this.solids.value = this.makeTexture();
  }

  private makeTexture(): DataTexture {
    const rows = this.values.length / (ROW * FLOATS);
    return new DataTexture(this.values, ROW * TEXELS, rows, RGBAFormat, FloatType);
  }
}
