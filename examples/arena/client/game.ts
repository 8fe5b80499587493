// One frame of the game, from the keys to the picture.
import type { CharacterEvent, Client } from 'posewire';
import { Crowd, type Models } from 'posewire/three';
import { Vector3 } from 'three';
import type { Blow, News } from '../shared/messages.js';
import type { GameSocket } from './connection.js';
import { Controls } from './controls.js';
import * as hud from './hud.js';
import { Knights } from './knights.js';
import { DUST, Particles, SPARKS } from './particles.js';
import { Player } from './player.js';
import type { Stage } from './stage.js';

/** After a longer gap between frames, the knight does not make up the distance. */
const LONGEST_FRAME = 0.25;
/** A blow that is older was dealt while the tab was hidden. */
const STALE_SECONDS = 2;
/** The joint that each of the set's markers raises dust at. */
const DUSTY: Record<string, string | undefined> = {
  left: 'LeftFoot',
  right: 'RightFoot',
  landed: 'LeftFoot',
};
/** How high the hips of a knight that is lying down are. */
const LYING_HEIGHT = 0.2;

export class Game {
  readonly crowd: Crowd;
  readonly knights: Knights;
  /** Both are made when the player's knight first comes into sight. */
  own: { player: Player; controls: Controls } | undefined;

  readonly #sparks = new Particles(SPARKS);
  readonly #dust = new Particles(DUST);
  #lastFrameAt = 0;

  constructor(
    readonly stage: Stage,
    readonly socket: GameSocket,
    readonly client: Client,
    readonly id: string,
    models: Models,
  ) {
    this.crowd = new Crowd(client, models);
    this.knights = new Knights(this.crowd, id);
    stage.scene.add(this.crowd, this.knights, this.#sparks, this.#dust);
    client.on('event', (event) => this.#react(event));
  }

  /** `now` is in milliseconds. */
  frame(now: number): void {
    const seconds = Math.min((now - this.#lastFrameAt) / 1000, LONGEST_FRAME);
    this.#lastFrameAt = now;
    const { client, own } = this;

    const input = own?.controls.read(seconds);
    if (input) own?.player.act(input);
    client.update(now);
    for (const news of this.socket.takeNews(client.time)) this.#hear(news);
    if (input) own?.player.move(input, seconds, this.knights.obstacles);
    else this.#takeControl();

    this.crowd.update();
    this.knights.update();
    this.#sparks.update(seconds);
    this.#dust.update(seconds);
    this.#aimCamera(now / 1000, seconds);
    this.stage.draw(now / 1000);
  }

  /** A hidden tab gets no more frames, so its knight would go on with whatever it was doing. */
  rest(): void {
    this.own?.player.rest();
    this.client.update();
  }

  #takeControl(): void {
    const root = this.client.find(this.id)?.root;
    if (!root) return;
    const player = new Player(this.client, this.id, (request) => this.socket.ask(request));
    const controls = new Controls(this.stage.canvas);
    player.walker.follow(root);
    controls.yaw = player.walker.yaw;
    this.own = { player, controls };
    hud.showJoined();
  }

  #aimCamera(time: number, seconds: number): void {
    const { camera } = this.stage;
    const avatar = this.crowd.avatar(this.id);
    if (!this.own) camera.circle(time);
    if (!this.own || !avatar) return;
    // A ragdoll leaves its root behind.
    const feet = avatar.position.clone();
    if (this.own.player.phase === 'down') {
      avatar.joint('Hips')?.getWorldPosition(feet);
      feet.y -= LYING_HEIGHT;
    }
    camera.follow(feet, this.own.controls, seconds);
    avatar.visible = !camera.isCramped;
  }

  #hear(news: News): void {
    if (news.type === 'standings') {
      this.knights.standings = news.standings;
      hud.showStandings(news.standings, this.id);
      if (this.own) this.own.player.phase = this.knights.find(this.id)?.phase ?? 'fighting';
    } else if (news.time > this.client.time - STALE_SECONDS) {
      this.#show(news);
    }
  }

  #show({ attacker, victim, outcome, position, shove }: Blow): void {
    this.#sparks.burst(position, outcome === 'blocked' ? 10 : 24);
    if (outcome === 'felled') {
      const nameOf = (id: string) => this.knights.find(id)?.name ?? '';
      hud.showFelling(nameOf(attacker), nameOf(victim));
    }
    if (victim !== this.id) return;
    this.own?.player.walker.shove(shove);
    if (outcome !== 'blocked') hud.showWound();
  }

  #react({ kind, character, name }: CharacterEvent): void {
    const joint = kind === 'marker' ? DUSTY[name] : undefined;
    const foot = joint ? this.crowd.avatar(character)?.joint(joint) : undefined;
    if (foot && this.knights.find(character)?.phase !== 'down') {
      this.#dust.burst(foot.getWorldPosition(new Vector3()), 3);
    }
  }
}
