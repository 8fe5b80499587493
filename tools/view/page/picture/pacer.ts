/** Of the time that a picture took, how long to rest before the next. */
const REST = 0.7;

/**
 * Without a GPU, drawing takes every core that it can get, from the very daemon that is being
 * watched. So then one picture is finished, and a rest taken, before the next is begun.
 */
export class Pacer {
  private readonly isSoftware: boolean;
  private drawing: WebGLSync | null = null;
  private begunAt = 0;
  private restUntil = 0;

  constructor(private readonly gl: WebGL2RenderingContext) {
    const names = gl.getExtension('WEBGL_debug_renderer_info');
    const renderer = String(gl.getParameter(names?.UNMASKED_RENDERER_WEBGL ?? gl.RENDERER));
    this.isSoftware = /swiftshader|llvmpipe/i.test(renderer);
  }

  mayDraw(): boolean {
    const { gl } = this;
    const now = performance.now();
    if (this.drawing) {
      if (gl.getSyncParameter(this.drawing, gl.SYNC_STATUS) === gl.UNSIGNALED) return false;
      gl.deleteSync(this.drawing);
      this.drawing = null;
      // A hidden tab is not asked for a long time, which says nothing of the picture.
      this.restUntil = now + Math.min(REST * (now - this.begunAt), 1000);
    }
    return now >= this.restUntil;
  }

  noteDrawn(): void {
    if (!this.isSoftware) return;
    this.gl.deleteSync(this.drawing);
    this.drawing = this.gl.fenceSync(this.gl.SYNC_GPU_COMMANDS_COMPLETE, 0);
    this.begunAt = performance.now();
  }
}
