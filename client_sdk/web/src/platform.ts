// What differs between browsers and Node.js. node.ts replaces these.

export const platform = {
  readModule: async (url: URL | string): Promise<ArrayBuffer | Uint8Array> => {
    const response = await fetch(url);
    if (!response.ok) throw new Error(`the server answered ${response.status}`);
    return response.arrayBuffer();
  },
  openSocket: (url: string) => new WebSocket(url),
  fillRandom(bytes: Uint8Array<ArrayBuffer>): void {
    crypto.getRandomValues(bytes);
  },
};
