// Which part of the map is in view, and the gestures and keys that change it.

import { clamp, fill } from "../common/dom.js";

export class Camera {
  x = 0.5; // The point of the map, a unit square, at the centre of the view.
  y = 0.5;
  zoom = 1;
  width = 1;
  height = 1;

  /** `extent` is the [width, height] that the points take up; `onmove` is called on each change. */
  constructor(extent, onmove) {
    Object.assign(this, { extent, onmove });
  }

  /** Pixels per unit of the map. */
  get scale() {
    return 0.9 * this.zoom * Math.min(this.width / this.extent[0], this.height / this.extent[1]);
  }

  toScreen(x, y) {
    return [
      (x - this.x) * this.scale + this.width / 2,
      (y - this.y) * this.scale + this.height / 2,
    ];
  }

  toMap(x, y) {
    return [
      (x - this.width / 2) / this.scale + this.x,
      (y - this.height / 2) / this.scale + this.y,
    ];
  }

  pan(right, down) {
    cancelAnimationFrame(this.flight);
    this.x = clamp(this.x - right / this.scale, 0, 1);
    this.y = clamp(this.y - down / this.scale, 0, 1);
    this.onmove();
  }

  /** Zoom, keeping still what lies under the given point of the screen. */
  zoomBy(factor, x = this.width / 2, y = this.height / 2) {
    const held = this.toMap(x, y);
    this.zoom = clamp(this.zoom * factor, 0.7, 200);
    const [movedX, movedY] = this.toScreen(...held);
    this.pan(x - movedX, y - movedY);
  }

  flyTo(x, y, zoom) {
    cancelAnimationFrame(this.flight);
    const from = { ...this };
    const start = performance.now();
    const instant = matchMedia("(prefers-reduced-motion: reduce)").matches;
    const step = () => {
      const time = instant ? 1 : Math.min((performance.now() - start) / 380, 1);
      const eased = 1 - (1 - time) ** 3;
      this.x = from.x + (x - from.x) * eased;
      this.y = from.y + (y - from.y) * eased;
      this.zoom = from.zoom * (zoom / from.zoom) ** eased;
      this.onmove();
      if (time < 1) this.flight = requestAnimationFrame(step);
    };
    step();
  }

  reset() {
    this.flyTo(0.5, 0.5, 1);
  }
}

/** Drag, pinch, wheel and keys move the camera. The handlers take points of the screen. */
export function steer(canvas, camera, { selects, hover, tap, outline, enclose }) {
  const pointers = new Map();
  let travelled = 0;
  let lasso = null;
  const pointOf = (event) => [event.offsetX, event.offsetY];
  const distance = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]);

  function move(event) {
    const now = pointOf(event);
    const before = pointers.get(event.pointerId);
    if (!before) return hover(now);
    pointers.set(event.pointerId, now);
    travelled += distance(now, before);
    const other = [...pointers.values()].find((point) => point !== now);
    if (lasso) {
      lasso.push(now);
      outline(lasso);
    } else if (other)
      camera.zoomBy(distance(now, other) / (distance(before, other) || 1), ...other);
    else camera.pan(now[0] - before[0], now[1] - before[1]);
  }

  function release(event) {
    if (!pointers.delete(event.pointerId)) return;
    if (event.type === "pointerup" && travelled < 5) tap(pointOf(event));
    else if (lasso && event.type === "pointerup") enclose(lasso);
    lasso = null;
    outline(null);
  }

  fill(
    canvas,
    {
      onpointerdown(event) {
        if (event.button) return;
        canvas.setPointerCapture(event.pointerId);
        pointers.set(event.pointerId, pointOf(event));
        travelled = 0;
        lasso = selects(event) ? [pointOf(event)] : null;
        hover(null);
      },
      onpointermove: move,
      onpointerup: release,
      onpointercancel: release,
      onpointerleave: () => hover(null),
      onwheel(event) {
        event.preventDefault();
        hover(null);
        camera.zoomBy(Math.exp(-event.deltaY * (event.ctrlKey ? 0.01 : 0.002)), ...pointOf(event));
      },
      onkeydown(event) {
        const action = {
          ArrowLeft: () => camera.pan(60, 0),
          ArrowRight: () => camera.pan(-60, 0),
          ArrowUp: () => camera.pan(0, 60),
          ArrowDown: () => camera.pan(0, -60),
          "+": () => camera.zoomBy(1.4),
          "=": () => camera.zoomBy(1.4),
          "-": () => camera.zoomBy(1 / 1.4),
          0: () => camera.reset(),
        }[event.key];
        if (!action || event.ctrlKey || event.metaKey) return;
        event.preventDefault();
        action();
      },
    },
    [],
  );
}
