// Places are relative to the stage's origin, which stays near the camera. Colours are linear.
import { CustomBlending, DoubleSide, MaxEquation, type ShaderMaterialParameters } from 'three';

const COMMON = /* glsl */ `
  uniform vec3 toSun;

  vec3 turn(vec4 q, vec3 v) {
    return v + 2.0 * cross(q.xyz, cross(q.xyz, v) + q.w * v);
  }
`;

const INSTANCE = /* glsl */ `
  ${COMMON}
  uniform highp sampler2D solids;
  in float column;

  // One of this vertex's solid's texels, as batch.ts lays them out.
  vec4 field(int index) {
    return texelFetch(solids, ivec2(int(column) + index, gl_InstanceID), 0);
  }

  vec3 localPlace() {
    vec4 size = field(2);
  #ifdef ROUND
    return position * (size.xyz - 2.0 * size.w) + normal * size.w;
  #else
    return position * size.xyz;
  #endif
  }
`;

const varyings = (direction: 'in' | 'out') => /* glsl */ `
  ${direction} vec3 vPlace;
  ${direction} vec3 vLocal;
  ${direction} vec3 vNormal;
  flat ${direction} vec3 vHalf;
  flat ${direction} vec4 vRotation;
  flat ${direction} vec4 vTint;
  flat ${direction} vec3 vGlow;
`;

export const SOLID_VERTEX = /* glsl */ `
  ${INSTANCE}
  ${varyings('out')}
  uniform vec3 eye;
  uniform float bodySize;

  void main() {
    vec3 size = field(2).xyz;
    vRotation = field(1);
    vLocal = localPlace();
    vPlace = field(0).xyz + turn(vRotation, vLocal);
  #ifdef ROUND
    vNormal = normal;
  #else
    vNormal = normalize(normal / size);
  #endif
    vHalf = size / 2.0;
    vTint = field(3);
    vGlow = field(4).rgb;
    vec3 drawn = vPlace;
  #ifdef XRAY
    // Brought nearer along the line of sight, it shows through its own body but not through others.
    drawn = mix(vPlace, eye, min(0.35 * bodySize / distance(vPlace, eye), 0.8));
  #endif
    gl_Position = projectionMatrix * viewMatrix * vec4(drawn, 1.0);
  }
`;

export const SOLID_FRAGMENT = /* glsl */ `
  ${COMMON}
  ${varyings('in')}
  uniform vec3 eye;

  // A box is shaded as if its edges were rounded, which costs no triangles.
  vec3 localNormal() {
  #ifdef BOX
    float radius = 0.22 * min(vHalf.x, min(vHalf.y, vHalf.z));
    vec3 beyond = max(abs(clamp(vLocal, -vHalf, vHalf)) - vHalf + radius, 0.0);
    return normalize(sign(vLocal) * beyond / radius + 0.01 * vNormal);
  #else
    return normalize(vNormal);
  #endif
  }

  void main() {
    vec3 n = turn(vRotation, localNormal());
    vec3 toEye = normalize(eye - vPlace);
    vec3 sky = mix(vec3(0.25, 0.24, 0.25), vec3(0.42, 0.46, 0.54), 0.5 + 0.5 * n.y);
    vec3 sun = vec3(0.86, 0.8, 0.7) * max(dot(n, toSun), 0.0);
    float facing = max(dot(n, toEye), 0.0);
    float shine = 0.16 * pow(max(dot(n, normalize(toSun + toEye)), 0.0), 40.0);
    float rim = 0.07 * pow(1.0 - facing, 4.0);
    vec3 color = vTint.rgb * (sky + sun + 0.16 * facing) + shine + rim + vGlow;
    // Bright colours roll off instead of clipping.
    color = min(color, 0.8) + 0.2 * (1.0 - exp(-5.0 * max(color - 0.8, 0.0)));
    gl_FragColor = linearToOutputTexel(vec4(color, vTint.a));
  }
`;

export const OUTLINE_FRAGMENT = /* glsl */ `
  ${COMMON}
  ${varyings('in')}
  uniform vec3 eye;

  void main() {
  #ifdef BOX
    // How far the nearest edge is, leaving out the axis that the face lies across.
    vec3 pixels = (vHalf - abs(vLocal)) / max(fwidth(vLocal), 1e-9) + 1e9 * step(0.5, abs(vNormal));
    float edge = 1.0 - smoothstep(0.6, 1.6, min(pixels.x, min(pixels.y, pixels.z)));
    float cover = mix(0.22 * vTint.a, 1.0, edge);
  #elif defined(ROUND)
    float facing = abs(dot(turn(vRotation, normalize(vNormal)), normalize(eye - vPlace)));
    float cover = mix(0.2 * vTint.a, 1.0, 1.0 - smoothstep(0.15, 0.55, facing));
  #else
    float cover = 0.6 * vTint.a;
  #endif
    gl_FragColor = linearToOutputTexel(vec4(vTint.rgb, vTint.a * cover));
  }
`;

// Shadows are things pressed flat onto the ground, so they are as sharp in a crowd as up close.
const FLATTEN = /* glsl */ `
  uniform float floorHeight;
  uniform float bodySize;
  out float vHeight;

  void flatten(vec3 place) {
    float height = max(place.y - floorHeight, 0.0);
    vHeight = height / bodySize;
    place = vec3(place.x, floorHeight, place.z) - height * vec3(toSun.x, 0.0, toSun.z) / toSun.y;
    gl_Position = projectionMatrix * viewMatrix * vec4(place, 1.0);
  }
`;

export const SOLID_SHADOW_VERTEX = /* glsl */ `
  ${INSTANCE}
  ${FLATTEN}

  void main() {
    flatten(field(0).xyz + turn(field(1), localPlace()));
  }
`;

export const MESH_SHADOW_VERTEX = /* glsl */ `
  ${COMMON}
  ${FLATTEN}
  #include <morphtarget_pars_vertex>
  #include <skinning_pars_vertex>

  void main() {
    #include <skinbase_vertex>
    #include <begin_vertex>
    #include <morphtarget_vertex>
    #include <skinning_vertex>
    flatten((modelMatrix * vec4(transformed, 1.0)).xyz);
  }
`;

/** The rest of a material for either of those. */
export const SHADOW: ShaderMaterialParameters = {
  fragmentShader: /* glsl */ `
    in float vHeight;

    void main() {
      gl_FragColor = vec4(1.0 / (1.0 + 0.9 * max(vHeight, 0.0)));
    }
  `,
  blending: CustomBlending,
  blendEquation: MaxEquation,
  depthTest: false,
  side: DoubleSide,
};

export const GROUND_VERTEX = /* glsl */ `
  uniform mat4 screenToRay;
  out vec3 vRay;
  out vec2 vScreen;

  void main() {
    vec4 ray = screenToRay * vec4(position.xy, -1.0, 1.0);
    vRay = ray.xyz / ray.w;
    vScreen = position.xy * 0.5 + 0.5;
    gl_Position = vec4(position.xy, 0.0, 1.0);
  }
`;

// It fills the screen and writes no depth, so it has no edge, and hides nothing that is below it.
export const GROUND_FRAGMENT = /* glsl */ `
  uniform vec3 eye;
  uniform float floorHeight;
  uniform float cell;
  uniform float range;
  uniform vec3 ring;
  uniform vec3 ringColor;
  uniform sampler2D shadows;
  uniform vec2 blur;
  in vec3 vRay;
  in vec2 vScreen;

  const vec3 HAZE = vec3(0.78, 0.83, 0.9);
  const vec3 SKY = vec3(0.58, 0.66, 0.78);
  const vec3 FLOOR = vec3(0.56, 0.605, 0.675);
  const vec3 SHADE = vec3(0.3, 0.34, 0.44);

  float gridLines(vec2 cells) {
    vec2 pixel = max(fwidth(cells), 1e-6);
    vec2 lines = 1.0 - min(abs(fract(cells - 0.5) - 0.5) / pixel, 1.0);
    return max(lines.x, lines.y) * (1.0 - smoothstep(0.03, 0.25, max(pixel.x, pixel.y)));
  }

  float shadow() {
    vec2 across = vec2(blur.x, -blur.y);
    return 0.25 * (texture(shadows, vScreen + blur).r + texture(shadows, vScreen - blur).r +
                   texture(shadows, vScreen + across).r + texture(shadows, vScreen - across).r);
  }

  void main() {
    vec3 ray = normalize(vRay);
    // From below, the ground is a ceiling of glass.
    float above = eye.y - floorHeight;
    float descent = above > 0.0 ? -ray.y : ray.y;
    float away = abs(above) / max(descent, 1e-4);
    vec2 place = eye.xz + away * ray.xz;

    vec3 ground = FLOOR * (1.0 - 0.13 * gridLines(place / cell) - 0.13 * gridLines(place / cell / 5.0));
    ground *= mix(vec3(1.0), SHADE, shadow());
    float fromRing = distance(place, ring.xy) - ring.z;
    float line = 1.0 - smoothstep(0.6, 1.8, abs(fromRing) / max(fwidth(fromRing), 1e-9));
    if (ring.z > 0.0) ground = mix(ground, ringColor, max(line, fromRing < 0.0 ? 0.1 : 0.0));

    float clear = descent > 0.0 ? exp(-pow(away / range + 1e-6, 1.5)) : 0.0;
    if (above <= 0.0) clear *= 0.5;
    vec3 color = mix(mix(HAZE, SKY, smoothstep(0.0, 0.6, ray.y)), ground, clear);
    color *= 1.0 - 0.3 * dot(vScreen - 0.5, vScreen - 0.5);
    gl_FragColor = linearToOutputTexel(vec4(color, 1.0));
  }
`;
