import { Client } from 'posewire';
import { Crowd } from 'posewire/three';
import * as THREE from 'three';
import { GLTFLoader } from 'three/addons/loaders/GLTFLoader.js';

const hero = await new GLTFLoader().loadAsync('hero.glb');
// Your backend answers this with the daemon's address and a token.
const { url, token } = (await (await fetch('join')).json()) as { url: string; token: string };
const client = await Client.connect({ url, token });
const crowd = new Crowd(client, { hero });

const scene = new THREE.Scene().add(crowd, new THREE.HemisphereLight('white', 'gray', 3));
const camera = new THREE.PerspectiveCamera(40, innerWidth / innerHeight);
camera.position.set(0, 1.2, 5);
const renderer = new THREE.WebGLRenderer({ antialias: true });
renderer.setSize(innerWidth, innerHeight);
document.body.append(renderer.domElement);

renderer.setAnimationLoop((now) => {
  client.update(now);
  crowd.update();
  renderer.render(scene, camera);
});
