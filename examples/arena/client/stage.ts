// The scene, and what draws it.
import * as THREE from 'three';
import { CSS2DRenderer } from 'three/addons/renderers/CSS2DRenderer.js';
import { Camera } from './camera.js';
import { element } from './dom.js';
import { Braziers } from './scenery/braziers.js';
import { castle } from './scenery/castle.js';
import { countryside } from './scenery/countryside.js';
import { HAZE, sky, sun } from './scenery/sky.js';

export class Stage {
  readonly scene = new THREE.Scene();
  readonly camera = new Camera();
  readonly canvas = element('picture', HTMLCanvasElement);

  readonly #renderer = new THREE.WebGLRenderer({ canvas: this.canvas, antialias: true });
  readonly #tags = new CSS2DRenderer({ element: element('tags', HTMLElement) });
  readonly #braziers = new Braziers();

  constructor() {
    const renderer = this.#renderer;
    renderer.toneMapping = THREE.NeutralToneMapping;
    renderer.toneMappingExposure = 1.15;
    renderer.shadowMap.enabled = true;
    renderer.shadowMap.type = THREE.PCFSoftShadowMap;

    // The sky lights what the sun does not, and is what armour reflects. It has no fine detail.
    const baker = new THREE.PMREMGenerator(renderer);
    const skyOnly = new THREE.Scene().add(sky());
    this.scene.environment = baker.fromScene(skyOnly, 0, 1, 1000, { size: 32 }).texture;
    baker.dispose();
    // Light that has bounced off warm stone, so that shade is not all the sky's blue.
    this.scene.add(new THREE.AmbientLight(0xffe6c8, 0.55));
    this.scene.fog = new THREE.Fog(HAZE, 30, 260);

    const light = sun();
    const shadows = element('shadows', HTMLInputElement);
    (shadows.oninput = () => (light.castShadow = shadows.checked))();
    this.scene.add(sky(), light, castle(), countryside(), this.#braziers);

    addEventListener('resize', () => this.#fit());
    this.#fit();
  }

  draw(time: number): void {
    this.#braziers.update(time);
    this.#renderer.render(this.scene, this.camera);
    this.#tags.render(this.scene, this.camera);
  }

  #fit(): void {
    this.#renderer.setPixelRatio(Math.min(devicePixelRatio, 2));
    this.#renderer.setSize(innerWidth, innerHeight, false);
    this.#tags.setSize(innerWidth, innerHeight);
    this.camera.aspect = innerWidth / innerHeight;
    this.camera.updateProjectionMatrix();
  }
}
