interface Settlers<T> {
  resolve: (value: T) => void;
  reject: (reason: Error) => void;
}

/** Promises that wait for the answer to a command or a query, by its id. */
export class Promises<T> {
  private readonly byId = new Map<number, Settlers<T>>();

  get isEmpty(): boolean {
    return this.byId.size === 0;
  }

  wait(id: number): Promise<T> {
    return new Promise((resolve, reject) => this.byId.set(id, { resolve, reject }));
  }

  settle(id: number, value: T, refusal: Error | undefined): void {
    const waiting = this.byId.get(id);
    this.byId.delete(id);
    if (refusal) waiting?.reject(refusal);
    else waiting?.resolve(value);
  }

  rejectAll(reason: Error): void {
    for (const { reject } of this.byId.values()) reject(reason);
    this.byId.clear();
  }
}
