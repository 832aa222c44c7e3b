// The tint under each group: one contour of its points' density.

import { quantile, somePoints } from "./geometry.js";

const CELLS = 110; // across the map and a margin around it
const MARGIN = 0.15;

/** A path in the map's coordinates around most of `rows`, blurred by `spread`. */
export function territoryOf(xy, rows, spread) {
  const cell = (1 + 2 * MARGIN) / CELLS;
  const density = new Float32Array(CELLS * CELLS);
  const reach = Math.ceil((2.5 * spread) / cell);
  const points = somePoints(xy, rows).map((point) => point.map((value) => (value + MARGIN) / cell));
  for (const [x, y] of points) {
    for (let row = Math.round(y) - reach; row <= Math.round(y) + reach; row++) {
      for (let column = Math.round(x) - reach; column <= Math.round(x) + reach; column++) {
        const squared = ((row - y) ** 2 + (column - x) ** 2) * (cell / spread) ** 2;
        density[row * CELLS + column] += Math.exp(-squared / 2);
      }
    }
  }
  const atPoints = points.map(([x, y]) => density[Math.round(y) * CELLS + Math.round(x)]);
  const path = new Path2D();
  for (const loop of contours(density, 0.26 * quantile(atPoints, 0.5))) {
    const corners = loop.map((point) => point.map((value) => value * cell - MARGIN));
    const between = (at) =>
      corners.at(at - 1).map((value, axis) => (value + corners[at][axis]) / 2);
    path.moveTo(...between(0));
    for (const [at, corner] of corners.entries())
      path.quadraticCurveTo(...corner, ...between((at + 1) % corners.length));
  }
  return path;
}

/** Closed loops of [column, row] where a grid crosses `level`, by marching squares. */
function contours(grid, level) {
  // A crossing lies between a corner inside and one outside, and is known by that pair.
  const crossing = (inside, outside) => inside * grid.length + outside;
  const next = new Map();
  for (let first = 0; first < grid.length - CELLS - 1; first++) {
    const corners = [first, first + 1, first + 1 + CELLS, first + CELLS];
    const corner = (at) => corners[at % 4];
    for (let side = 0; side < 4; side++) {
      if (grid[corner(side)] > level || !(grid[corner(side + 1)] > level)) continue;
      let last = side + 1;
      while (grid[corner(last + 1)] > level) last++;
      next.set(crossing(corner(side + 1), corner(side)), crossing(corner(last), corner(last + 1)));
    }
  }
  const loops = [];
  for (const start of next.keys()) {
    const loop = [];
    for (let key = start; next.has(key); ) {
      const [inside, outside] = [Math.floor(key / grid.length), key % grid.length];
      const share = (grid[inside] - level) / (grid[inside] - grid[outside]);
      const mix = (of) => of(inside) + share * (of(outside) - of(inside));
      loop.push([mix((at) => at % CELLS), mix((at) => Math.floor(at / CELLS))]);
      const following = next.get(key);
      next.delete(key);
      key = following;
    }
    loops.push(loop);
  }
  return loops;
}
