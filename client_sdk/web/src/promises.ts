interface Settlers<T> {
  resolve: (value: T) => void;
  reject: (reason: Error) => void;
}

/** Promises that wait for the answer to a command or a query. The SDK gives one, even on closing. */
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
}
