// Pulls frames one at a time, so a slow page gets fewer and never falls behind.
import type { Frame } from './frame';
import { Failure, fetchFrame, type Query } from './server';

// In seconds.
const DETAILS_INTERVAL = 0.08;
const IDLE_INTERVAL = 0.25;
const RETRY_INTERVAL = 0.5;

export class FramePump {
  private asking = false;
  private version = '';
  private lastQuery = '';
  private askedAt = -Infinity;
  private detailedAt = -Infinity;
  private retryAt = 0;

  constructor(
    private readonly take: (frame: Frame, query: Query, askedAt: number) => void,
    private readonly fail: (problem: string) => void,
  ) {}

  /** Unless it `isMoving`, the same query is repeated only now and then. */
  ask(query: Query, isMoving: boolean, now: number): void {
    if (this.asking || now < this.retryAt) return;
    const text = JSON.stringify(query);
    if (!isMoving && text === this.lastQuery && now - this.askedAt < IDLE_INTERVAL) return;
    const details = !isMoving || now - this.detailedAt >= DETAILS_INTERVAL;
    if (details) this.detailedAt = now;
    this.lastQuery = text;
    this.askedAt = now;
    void this.fetch({ ...query, details, version: this.version });
  }

  /** The next frame is asked for at once, and in full. */
  hurry(): void {
    this.lastQuery = '';
    this.detailedAt = -Infinity;
  }

  private async fetch(query: Query): Promise<void> {
    this.asking = true;
    try {
      const frame = await fetchFrame(query);
      this.version = frame.state.version;
      this.take(frame, query, this.askedAt);
    } catch (error) {
      this.retryAt = performance.now() / 1000 + RETRY_INTERVAL;
      if (!(error instanceof Failure)) throw error;
      this.fail(error.message);
    } finally {
      this.asking = false;
    }
  }
}
