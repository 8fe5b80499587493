// Small files of each kind that the view opens.
import { deflateSync } from 'node:zlib';

export const MARKUP = '<img src=x onerror=alert(1)>&"';

/** A red box that carries a blue one, and a clip in which it turns green, grows and vanishes. */
export function lamp(clip: string): string {
  const escaped = (text: string) => text.replace(/[&<"]/g, (sign) => `&#${sign.charCodeAt(0)};`);
  const name = escaped(MARKUP);
  const channel = (property: string, before: number, time: number, after: number) =>
    `<channel target="${name}" property="${property}">
       <keyframe time="0" value="${before}" interp="step"/><keyframe time="${time}" value="${after}"/>
     </channel>`;
  return `<mc3 version="0.3">
    <materials>
      <material id="red"><base_color>1 0 0</base_color></material>
      <material id="blue"><base_color>0 0 1</base_color></material>
    </materials>
    <objects>
      <box name="${name}" size="0.4 1 0.4" position="0 0.5 0" material="red">
        <box name="Top" size="0.2 0.2 0.2" position="0 0.6 0" material="blue"/>
      </box>
    </objects>
    <actions><action name="${escaped(clip)}" duration="4">
      ${channel('material.baseColor.r', 1, 1, 0)} ${channel('material.baseColor.g', 0, 1, 1)}
      ${channel('deform.x', 1, 2, 3)} ${channel('visible', 1, 3, 0)}
    </action></actions>
  </mc3>`;
}

/** A red post 1 m high, on a green floor 30 m across. Its colour is in `parts/paint.xml`. */
export const POST_ON_A_FLOOR = `<mc3 version="0.3">
  <include file="parts/paint.xml"/>
  <materials><material id="green"><base_color>0 1 0</base_color></material></materials>
  <objects>
    <plane name="Floor" size="30 30" material="green"/>
    <box name="Post" size="0.3 1 0.3" position="0 0.5 0" material="paint"/>
  </objects>
</mc3>`;

export const paint = (color: string) => `<mc3 version="0.3">
  <materials><material id="paint"><base_color>${color}</base_color></material></materials>
</mc3>`;

/** One red texel. */
export function redPng(): Buffer {
  const word = (value: number) => Buffer.from(Uint32Array.of(value).buffer).reverse();
  const crc = (bytes: Buffer) => {
    let sum = ~0;
    for (const byte of bytes) {
      sum ^= byte;
      for (let bit = 0; bit < 8; ++bit) sum = (sum >>> 1) ^ (sum & 1 ? 0xedb88320 : 0);
    }
    return ~sum;
  };
  const chunk = (type: string, data: Buffer) => {
    const body = Buffer.concat([Buffer.from(type), data]);
    return Buffer.concat([word(data.length), body, word(crc(body))]);
  };
  return Buffer.concat([
    Buffer.from('\x89PNG\r\n\x1a\n', 'latin1'),
    chunk('IHDR', Buffer.concat([word(1), word(1), Buffer.of(8, 2, 0, 0, 0)])),
    chunk('IDAT', deflateSync(Buffer.of(0, 255, 0, 0))),
    chunk('IEND', Buffer.of()),
  ]);
}

/** The triangles of an octahedron 2 cm across, and then texture coordinates for them. */
export function gemBuffer(): Uint8Array {
  const corners = Array.from({ length: 8 }, (_, octant) =>
    [0, 1, 2].map((axis) =>
      [0, 1, 2].map((at) => (at !== axis ? 0 : (octant >> axis) & 1 ? 0.01 : -0.01)),
    ),
  );
  return new Uint8Array(Float32Array.of(...corners.flat(2), ...Array<number>(48).fill(0.5)).buffer);
}

/** That, scaled a hundredfold by its node, and white but for its texture. */
export const SCALED_GEM = JSON.stringify({
  asset: { version: '2.0' },
  scenes: [{ nodes: [0] }],
  nodes: [{ name: 'Gem', mesh: 0, scale: [100, 100, 100] }],
  meshes: [{ primitives: [{ attributes: { POSITION: 0, TEXCOORD_0: 1 }, material: 0 }] }],
  materials: [
    {
      doubleSided: true,
      pbrMetallicRoughness: { baseColorTexture: { index: 0 }, metallicFactor: 0 },
    },
  ],
  textures: [{ source: 0 }],
  images: [{ uri: 'maps/red.png' }],
  accessors: [
    { type: 'VEC3', min: [-0.01, -0.01, -0.01], max: [0.01, 0.01, 0.01] },
    { type: 'VEC2', byteOffset: 288 },
  ].map((accessor) => ({ ...accessor, bufferView: 0, componentType: 5126, count: 24 })),
  bufferViews: [{ buffer: 0, byteLength: 480 }],
  buffers: [{ uri: 'data/gem.bin', byteLength: 480 }],
});

/** A capture in centimetres, of 12 frames at 50 a second, in which the left arm rises. */
export function capture(): string {
  const chain = (names: string[], offsets: string[]): string =>
    names.length === 0
      ? 'End Site { OFFSET 0 0 1 }'
      : `JOINT ${names[0]} { OFFSET ${offsets[0]} CHANNELS 1 Zrotation ${chain(names.slice(1), offsets.slice(1))} }`;
  const sided = (side: string, names: string[]) => names.map((name) => side + name);
  const arm = (side: string, x: number) =>
    chain(sided(side, ['Arm', 'ForeArm', 'Hand']), [
      `${18 * x} 35 0`,
      `${28 * x} 0 0`,
      `${25 * x} 0 0`,
    ]);
  const leg = (side: string, x: number) =>
    chain(sided(side, ['UpLeg', 'Leg', 'Foot']), [`${10 * x} -5 0`, '0 -44 0', '0 -42 0']);
  const rows = Array.from({ length: 12 }, (_, frame) => `97 0 ${5 * frame}${' 0'.repeat(13)}`);
  return `HIERARCHY
    ROOT Hips { OFFSET 0 97 0 CHANNELS 1 Yposition
      JOINT Spine { OFFSET 0 10 0 CHANNELS 1 Zrotation
        ${arm('Left', 1)} ${arm('Right', -1)} ${chain(['Neck', 'Head'], ['0 40 0', '0 10 0'])} }
      ${leg('Left', 1)} ${leg('Right', -1)} }
    MOTION\nFrames: 12\nFrame Time: 0.02\n${rows.join('\n')}\n`;
}
