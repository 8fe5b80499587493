// What the page's picture shows, by colour.
import type { Page } from 'playwright-core';
import { until } from './harness';

/** The primaries are strongly so. `sky` is the light blue of a body's left side. */
export type Color = 'red' | 'green' | 'blue' | 'sky' | 'violet' | 'black';

export interface Patch {
  pixels: number;
  /** Its middle, in pixels from the picture's top left. */
  x: number;
  y: number;
  /** Its edges, as shares of the picture. */
  left: number;
  right: number;
  top: number;
  bottom: number;
}

export async function patchOf(page: Page, color: Color): Promise<Patch> {
  const clip = (await page.locator('#canvas').boundingBox()) ?? undefined;
  const png = (await page.screenshot({ clip })).toString('base64');
  return page.evaluate(
    async ([text, wanted]) => {
      const bytes = Uint8Array.from(atob(text), (letter) => letter.charCodeAt(0));
      const picture = await createImageBitmap(new Blob([bytes]));
      const { width, height } = picture;
      const pen = new OffscreenCanvas(width, height).getContext('2d');
      if (!pen) throw new Error('no 2D context');
      pen.drawImage(picture, 0, 0);
      const { data } = pen.getImageData(0, 0, width, height);
      const isOfColor: (r: number, g: number, b: number) => boolean = {
        red: (r: number, g: number, b: number) => r >= 60 + Math.max(g, b),
        green: (r: number, g: number, b: number) => g >= 60 + Math.max(r, b),
        blue: (r: number, g: number, b: number) => b >= 60 + Math.max(r, g),
        sky: (r: number, g: number, b: number) => b > 170 && b > g + 30 && g > r + 35,
        violet: (r: number, g: number, b: number) => b > g + 25 && r > g,
        black: (r: number, g: number, b: number) => r + g + b < 15,
      }[wanted];
      const patch = { pixels: 0, x: 0, y: 0, left: 1, right: 0, top: 1, bottom: 0 };
      for (let pixel = 0; pixel < width * height; ++pixel) {
        if (!isOfColor(data[4 * pixel], data[4 * pixel + 1], data[4 * pixel + 2])) continue;
        const [x, y] = [pixel % width, Math.floor(pixel / width)];
        patch.pixels += 1;
        patch.x += (x - patch.x) / patch.pixels;
        patch.y += (y - patch.y) / patch.pixels;
        patch.left = Math.min(patch.left, x / width);
        patch.right = Math.max(patch.right, x / width);
        patch.top = Math.min(patch.top, y / height);
        patch.bottom = Math.max(patch.bottom, y / height);
      }
      return patch;
    },
    [png, color] as const,
  );
}

export async function pixelsOf(page: Page, color: Color): Promise<number> {
  return (await patchOf(page, color)).pixels;
}

/** The colour's patch in the first picture that has any of it. */
export async function firstPicture(page: Page, color: Color): Promise<Patch> {
  let patch = await patchOf(page, color);
  await until(`something ${color} is drawn`, async () => {
    if (patch.pixels <= 30) patch = await patchOf(page, color);
    return patch.pixels > 30;
  });
  return patch;
}
