// Where on the map some documents lie.

export const quantile = (values, share) =>
  Float32Array.from(values).sort()[Math.floor(share * values.length)];

/** The [x, y] of up to `most` of `rows`, evenly drawn. */
export function somePoints(xy, rows, most = 500) {
  const stride = Math.ceil(rows.length / most);
  return rows
    .filter((row, at) => at % stride === 0 && xy[2 * row] >= 0)
    .map((row) => [xy[2 * row], xy[2 * row + 1]]);
}

const distancesFrom = ([x, y], points) => points.map((to) => Math.hypot(to[0] - x, to[1] - y));
const along = (axis, points) => points.map((point) => point[axis]);

/** The circle that holds most of some documents, or null if none is on the map. */
export function extentOf(xy, rows) {
  const points = somePoints(xy, rows);
  if (!points.length) return null;
  const [x, y] = [0, 1].map(
    (axis) => (quantile(along(axis, points), 0.1) + quantile(along(axis, points), 0.9)) / 2,
  );
  return { x, y, radius: quantile(distancesFrom([x, y], points), 0.8) };
}

/** The middle of the densest part of some documents. That of them all may be empty space. */
export function centreOf(xy, rows) {
  const points = somePoints(xy, rows, 80);
  if (!points.length) return null;
  const reaches = points.map((point) => quantile(distancesFrom(point, points), 0.3));
  const reach = Math.min(...reaches);
  const away = distancesFrom(points[reaches.indexOf(reach)], points);
  const near = points.filter((_, at) => away[at] <= 2 * reach);
  const [x, y] = [0, 1].map((axis) => quantile(along(axis, near), 0.5));
  return { x, y };
}
