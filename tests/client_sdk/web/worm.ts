// A glTF of our own with all that the three.js binding drives, and names that three.js changes.

const RINGS = 5;
const QUARTER = Math.SQRT1_2;

/**
 * A red skinned column 2 m high, with two morph targets and a lamp on top. Its clip "Bend" takes
 * 2 s to bend it, swell it, turn it green, and hide the lamp.
 */
export function wormGlb(): Uint8Array<ArrayBuffer> {
  const chunks: Buffer[] = [];
  const bufferViews: object[] = [];
  const accessors: object[] = [];
  const add = (type: string, rows: number[][], componentType = 5126) => {
    const Numbers = componentType === 5126 ? Float32Array : Uint16Array;
    const bytes = Buffer.from(Numbers.from(rows.flat()).buffer);
    const column = (index: number) => rows.map((row) => Math.fround(row[index]));
    const [min, max] = [Math.min, Math.max].map((of) => rows[0].map((_, at) => of(...column(at))));
    bufferViews.push({
      buffer: 0,
      byteOffset: Buffer.concat(chunks).length,
      byteLength: bytes.length,
    });
    chunks.push(bytes);
    const view = bufferViews.length - 1;
    return (
      accessors.push({ bufferView: view, componentType, type, count: rows.length, min, max }) - 1
    );
  };
  const scalars = (values: number[], componentType?: number) =>
    add(
      'SCALAR',
      values.map((value) => [value]),
      componentType,
    );

  const points = Array.from({ length: 4 * RINGS }, (_, index) => {
    const angle = (Math.PI / 2) * index;
    return [0.3 * Math.sin(angle), Math.floor(index / 4) / 2, 0.3 * Math.cos(angle)];
  });
  const triangles = points.slice(4).flatMap((_, low) => {
    const next = low % 4 === 3 ? low - 3 : low + 1;
    return [low, next, next + 4, low, next + 4, low + 4];
  });
  const surface = {
    attributes: { POSITION: add('VEC3', points) },
    indices: scalars(triangles, 5123),
  };
  const skinned = {
    ...surface,
    attributes: {
      ...surface.attributes,
      JOINTS_0: add(
        'VEC4',
        points.map(() => [0, 1, 0, 0]),
        5123,
      ),
      WEIGHTS_0: add(
        'VEC4',
        points.map(([, y]) => [1 - y / 2, y / 2, 0, 0]),
      ),
    },
    targets: [
      {
        POSITION: add(
          'VEC3',
          points.map(([x, , z]) => [x, 0, z]),
        ),
      },
      {
        POSITION: add(
          'VEC3',
          points.map(([, y]) => [0, 0, y / 4]),
        ),
      },
    ],
  };
  const inverseBind = (y: number) => [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, -y, 0, 1];
  const pointer = (to: string) => ({
    path: 'pointer',
    extensions: { KHR_animation_pointer: { pointer: to } },
  });
  const input = scalars([0, 2]);
  const channels: [object, number][] = [
    [
      { node: 2, path: 'rotation' },
      add('VEC4', [
        [0, 0, 0, 1],
        [0, 0, QUARTER, QUARTER],
      ]),
    ],
    [
      { node: 0, path: 'translation' },
      add('VEC3', [
        [0, 0, 0],
        [0.5, 0, 0],
      ]),
    ],
    [{ node: 3, path: 'weights' }, scalars([0, 0, 1, 0.5])],
    [pointer('/nodes/4/extensions/KHR_node_visibility/visible'), scalars([1, 0])],
    [
      pointer('/materials/0/pbrMetallicRoughness/baseColorFactor'),
      add('VEC4', [
        [1, 0, 0, 1],
        [0, 1, 0, 1],
      ]),
    ],
  ];

  const json = {
    asset: { version: '2.0' },
    scenes: [{ nodes: [0, 3] }],
    nodes: [
      { children: [1] },
      { name: 'rig:bone.001', children: [2] },
      { name: 'rig:bone.001', translation: [0, 1, 0], children: [4] },
      { name: 'the body', mesh: 0, skin: 0 },
      { name: 'lamp', mesh: 1, translation: [0, 1, 0], scale: [0.2, 0.2, 0.2] },
    ],
    skins: [{ joints: [1, 2], inverseBindMatrices: add('MAT4', [inverseBind(0), inverseBind(1)]) }],
    meshes: [
      {
        primitives: [0, 1].map((material) => ({ ...skinned, material })),
        extras: { targetNames: ['Swell', ''] },
      },
      { primitives: [{ ...surface, material: 1 }] },
    ],
    materials: [0, 1].map(() => ({
      pbrMetallicRoughness: { baseColorFactor: [1, 0, 0, 1], metallicFactor: 0 },
    })),
    animations: [
      {
        name: 'Bend',
        samplers: channels.map(([, output]) => ({ input, output })),
        channels: channels.map(([target], sampler) => ({ target, sampler })),
      },
    ],
    accessors,
    bufferViews,
    buffers: [{ byteLength: Buffer.concat(chunks).length }],
  };
  return glb(JSON.stringify(json), Buffer.concat(chunks));
}

function glb(json: string, binary: Buffer): Uint8Array<ArrayBuffer> {
  const word = (value: number) => Buffer.from(Uint32Array.of(value).buffer);
  const text = Buffer.from(json.padEnd(4 * Math.ceil(json.length / 4)));
  const body = Buffer.concat([
    ...[word(text.length), Buffer.from('JSON'), text],
    ...[word(binary.length), Buffer.from('BIN\0'), binary],
  ]);
  return new Uint8Array(
    Buffer.concat([Buffer.from('glTF'), word(2), word(12 + body.length), body]),
  );
}
