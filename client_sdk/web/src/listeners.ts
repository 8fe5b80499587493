import type { Faults } from './errors.js';

type Listener<T> = (value: T) => void;

/** Callbacks by topic. One that throws stops no other. */
export class Listeners<Topics> {
  // A list is replaced and never changed, so a listener may add or remove one.
  private readonly lists = new Map<keyof Topics, readonly Listener<never>[]>();

  constructor(
    topics: readonly (keyof Topics)[],
    private readonly faults: Faults,
  ) {
    for (const topic of topics) this.lists.set(topic, []);
  }

  add<Topic extends keyof Topics>(topic: Topic, listener: Listener<Topics[Topic]>): () => void {
    if (!this.lists.has(topic)) {
      throw new TypeError(`the topic must be one of ${[...this.lists.keys()].join(', ')}`);
    }
    const entry: typeof listener = (value) => listener(value);
    this.lists.set(topic, [...this.of(topic), entry]);
    return () => {
      const others = this.of(topic).filter((other) => other !== entry);
      this.lists.set(topic, others);
    };
  }

  wants(topic: keyof Topics): boolean {
    return this.of(topic).length > 0;
  }

  tell<Topic extends keyof Topics>(topic: Topic, value: Topics[Topic]): void {
    for (const listener of this.of(topic)) this.faults.guard(() => listener(value as never));
  }

  private of(topic: keyof Topics): readonly Listener<never>[] {
    return this.lists.get(topic) ?? [];
  }
}
