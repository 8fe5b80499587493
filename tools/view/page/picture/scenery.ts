// Draws a room's solids, as glass, since they are the server's and not the game's own art.
import {
  BufferAttribute,
  BufferGeometry,
  DoubleSide,
  EdgesGeometry,
  HemisphereLight,
  DirectionalLight,
  LineBasicMaterial,
  LineSegments,
  Mesh,
  MeshLambertMaterial,
  Scene,
  Vector3,
} from 'three';

const ORIGIN_BYTES = 24;
/** Finding the edges of more would stall the page. */
const MOST_OUTLINED_CORNERS = 150_000;
const LEAST_CREASE_DEGREES = 10;

export class Scenery {
  readonly scene = new Scene();
  private readonly origin = new Vector3();
  private readonly faces = new Mesh(
    new BufferGeometry(),
    new MeshLambertMaterial({
      color: '#8f7fe0',
      flatShading: true,
      side: DoubleSide,
      transparent: true,
      opacity: 0.3,
      depthWrite: false,
    }),
  );
  private readonly edges = new LineSegments(
    new BufferGeometry(),
    new LineBasicMaterial({ color: '#5b47c2' }),
  );

  constructor(toSun: Vector3) {
    const sun = new DirectionalLight('white', 2);
    sun.position.copy(toSun);
    this.scene.add(sun, new HemisphereLight('white', 'gray', 1.2), this.faces.add(this.edges));
  }

  /** As tools/view/solids_copy.h describes them. */
  setTriangles(bytes: ArrayBuffer): void {
    if (bytes.byteLength < ORIGIN_BYTES) return;
    this.origin.fromArray(new Float64Array(bytes, 0, 3));
    const corners = new BufferAttribute(new Float32Array(bytes, ORIGIN_BYTES), 3);
    for (const { geometry } of [this.faces, this.edges]) geometry.dispose();
    this.faces.geometry = new BufferGeometry().setAttribute('position', corners);
    this.edges.geometry =
      corners.count <= MOST_OUTLINED_CORNERS
        ? new EdgesGeometry(this.faces.geometry, LEAST_CREASE_DEGREES)
        : new BufferGeometry();
  }

  placeAround(origin: Vector3): void {
    this.faces.position.subVectors(this.origin, origin);
  }
}
