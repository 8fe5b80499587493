// Stone, wood and cloth, painted when the page loads.
import { CanvasTexture, Color, MathUtils, RepeatWrapping, SRGBColorSpace } from 'three';

const PIXELS = 512;

/** The same on every page, so that all players see one castle. */
export const vary = (most: number) => most * (2 * MathUtils.seededRandom() - 1);

function paint(draw: (pen: CanvasRenderingContext2D) => void): CanvasTexture {
  const canvas = Object.assign(document.createElement('canvas'), { width: PIXELS, height: PIXELS });
  const pen = canvas.getContext('2d');
  if (!pen) throw new Error('this browser cannot paint on a canvas');
  draw(pen);
  const texture = new CanvasTexture(canvas);
  texture.colorSpace = SRGBColorSpace;
  texture.wrapS = texture.wrapT = RepeatWrapping;
  texture.anisotropy = 4;
  return texture;
}

/** Courses of stones or planks, each shifted by half a length from the last. It tiles. */
export function courses(color: number, columns: number, rows: number): CanvasTexture {
  const [width, height, gap] = [PIXELS / columns, PIXELS / rows, 1.5];
  const shade = (base: Color, factor: number) => base.clone().multiplyScalar(factor).getStyle();
  return paint((pen) => {
    const slab = (style: string, x: number, y: number, inset: number) => {
      pen.fillStyle = style;
      pen.beginPath();
      pen.roundRect(x + gap, y + gap + inset, width - 2 * gap, height - 2 * gap - inset, 5);
      pen.fill();
    };
    pen.fillStyle = shade(new Color(color), 0.5);
    pen.fillRect(0, 0, PIXELS, PIXELS);
    for (let stone = 0; stone < columns * rows; ++stone) {
      const row = Math.floor(stone / columns);
      const [x, y] = [((stone % columns) + (row % 2) / 2) * width, row * height];
      const own = new Color(color).offsetHSL(vary(0.008), vary(0.04), vary(0.04));
      for (const left of [x, x - PIXELS]) {
        slab(shade(own, 1.2), left, y, 0);
        slab(shade(own, 1), left, y, 2.5);
      }
    }
    for (let speck = 0; speck < 900; ++speck) {
      pen.fillStyle = speck % 2 ? '#0000000c' : '#ffffff10';
      const [x, y] = [vary(1), vary(1)].map((share) => ((1 + share) * PIXELS) / 2);
      pen.fillRect(x, y, 6 + vary(4), 4 + vary(2));
    }
  });
}

/** A swallow-tailed banner, for a plane that is twice as high as it is wide. */
export function banner(color: string): CanvasTexture {
  return paint((pen) => {
    pen.scale(PIXELS / 100, PIXELS / 200);
    pen.fillStyle = color;
    pen.fill(new Path2D('M0 0H100V200L50 166L0 200Z'));
    pen.fillStyle = pen.strokeStyle = '#f0c050';
    pen.lineWidth = 3;
    pen.stroke(new Path2D('M9 0V183L50 155L91 183V0'));
    const sword = 'M50 26L57 40V100H72V108H54V126H46V108H28V100H43V40Z';
    pen.fill(new Path2D(sword));
  });
}
