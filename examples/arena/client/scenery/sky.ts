// A late afternoon: the sky, and the sun that casts the shadows.
import * as THREE from 'three';

export const HAZE = new THREE.Color(0xf3dcc0);
const ZENITH = new THREE.Color(0x4d8fdc);
const GROUND = new THREE.Color(0x8a7458);
const GLOW = new THREE.Color(0xffe2a8);
/** In the south-west, so that it lights the great stairs. */
const SUNWARD = new THREE.Vector3(-0.55, 0.62, 0.56).normalize();

function colorToward(way: THREE.Vector3): THREE.Color {
  const { smoothstep } = THREE.MathUtils;
  const color = HAZE.clone().lerp(ZENITH, Math.sqrt(smoothstep(way.y, 0, 0.55)));
  color.add(GLOW.clone().multiplyScalar(1.4 * Math.max(0, way.dot(SUNWARD)) ** 10));
  // Only reflections see below the horizon.
  return color.lerp(GROUND, smoothstep(-way.y, 0, 0.15));
}

export function sky(): THREE.Mesh {
  const dome = new THREE.SphereGeometry(400, 32, 32);
  const normals = dome.getAttribute('normal');
  const colors = Array.from({ length: normals.count }, (_, vertex) =>
    colorToward(new THREE.Vector3().fromBufferAttribute(normals, vertex)).toArray(),
  );
  dome.setAttribute('color', new THREE.Float32BufferAttribute(colors.flat(), 3));
  const paint = new THREE.MeshBasicMaterial({
    vertexColors: true,
    side: THREE.BackSide,
    fog: false,
  });
  // Last, so that it is drawn only where nothing else is.
  return Object.assign(new THREE.Mesh(dome, paint), { renderOrder: 1 });
}

export function sun(): THREE.DirectionalLight {
  const light = new THREE.DirectionalLight(0xffe0b2, 3);
  light.position.copy(SUNWARD).multiplyScalar(30);
  // The shadow map covers the castle, at about 2 cm a texel.
  Object.assign(light.shadow.camera, { left: -21, right: 21, top: 20, bottom: -16, far: 60 });
  light.shadow.mapSize.setScalar(2048);
  light.shadow.normalBias = 0.035;
  return light;
}
