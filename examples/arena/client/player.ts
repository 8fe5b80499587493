// The player's own knight. All that it does shows at once, whatever the round trip.
import { type Client, PosewireError } from 'posewire';
import type { Vector3 } from 'three';
import { isOnFeet, type Phase, type Request } from '../shared/messages.js';
import { guard, slash } from '../shared/plays.js';
import { SLASH_INTERVAL } from '../shared/rules.js';
import { type Intent, standStill, Walker } from '../shared/walker.js';

/** A slash that is asked for this soon before it may start is kept until then. */
const BUFFERED_SECONDS = 0.2;

/** Thirtieths of a second: longer than any jump or lunge. */
const SETTLING_STEPS = 45;

export class Player {
  readonly walker = new Walker();
  /** As the server last told it. */
  phase: Phase = 'fighting';

  #slashes = 0;
  #slashedAt = -Infinity;
  #slashAskedAt = -Infinity;
  #hasShieldUp = false;

  constructor(
    private readonly client: Client,
    private readonly character: string,
    private readonly ask: (request: Request) => void,
  ) {}

  /** Call it before the client's update, so that a play has begun to move by the frame's end. */
  act({ slashes, guards, yaw }: Intent & { slashes: boolean }): void {
    const { client, character } = this;
    if (!client.find(character)) return;
    const { time } = client;
    if (slashes) this.#slashAskedAt = time;
    const isAsked = time <= this.#slashAskedAt + BUFFERED_SECONDS;
    if (isAsked && this.phase === 'fighting' && !this.#isSlashing) this.#slash(yaw);

    // A shield is the player's own to raise, so that is sent straight to the room. A play of a
    // track that is playing is not sent again. It may go up during a stagger, so that it is in time
    // for the next blow on any link.
    const raises = guards && isOnFeet(this.phase) && !this.#isSlashing;
    if (raises || this.#hasShieldUp) client.send(guard(character, raises));
    this.#hasShieldUp = raises;
  }

  /** Call it after the client's update. `others` are the places of the knights in its way. */
  move(wanted: Intent, seconds: number, others: readonly Vector3[]): void {
    const { client, character, walker } = this;
    const root = client.find(character)?.root;
    if (!root) return;
    // Each move starts from where the knight is drawn, which is how corrections arrive.
    walker.follow(root);
    if (!isOnFeet(this.phase)) {
      walker.velocity.set(0, 0, 0);
      return;
    }
    const intent = this.phase === 'fighting' ? wanted : standStill(wanted.yaw);
    walker.step(intent, seconds, others);
    this.#sendMotion(intent);
  }

  /** Lowers the shield, lands and comes to a halt, all at once. */
  rest(): void {
    const intent = standStill(this.walker.yaw);
    this.act({ ...intent, slashes: false });
    for (let step = 0; step < SETTLING_STEPS; ++step) this.walker.step(intent, 1 / 30);
    if (isOnFeet(this.phase) && this.client.find(this.character)) this.#sendMotion(intent);
  }

  #sendMotion(intent: Intent): void {
    const { client, character, walker } = this;
    client.send({ move: { character, position: walker.position, rotation: walker.rotation } });
    client.send({ set: { character, parameters: walker.parameters(intent) } });
  }

  get #isSlashing(): boolean {
    return this.client.time < this.#slashedAt + SLASH_INTERVAL;
  }

  /** A slash is the server's to decide. It confirms this prediction by playing the same key. */
  #slash(yaw: number): void {
    const { time } = this.client;
    const number = this.#slashes++;
    this.#slashedAt = time;
    this.#slashAskedAt = -Infinity;
    this.ask({ type: 'slash', number, time });
    this.walker.lunge(yaw);
    try {
      this.client.predict(slash(this.character, number));
    } catch (error) {
      // Just after joining, the clip may still be on its way. The server's play will show.
      if (!(error instanceof PosewireError && error.code === 'not_found')) throw error;
    }
  }
}
