// An area that the user drew on the map, and its short form for the address.

const STEPS = 20_000; // An area's corners are whole numbers on a grid this fine.
const MOST_CORNERS = 60;
const THINNEST = 24; // pixels

/** The polygon that a drag means: a loop as drawn, and for a straight stroke the box round it. */
export function shapeOf(points) {
  const [xs, ys] = [0, 1].map((axis) => points.map((point) => point[axis]));
  const [[left, right], [top, bottom]] = [xs, ys].map((values) => {
    const [low, high] = [Math.min(...values), Math.max(...values)];
    const pad = Math.max(THINNEST - (high - low), 0) / 2;
    return [low - pad, high + pad];
  });
  const twiceArea = points.reduce(
    (sum, [x, y], at) => sum + xs.at(at - 1) * y - x * ys.at(at - 1),
    0,
  );
  const span = Math.hypot(xs[0] - xs.at(-1), ys[0] - ys.at(-1));
  // A hand that means a straight line strays from it by less than a tenth of its length.
  if (Math.abs(twiceArea) > 0.2 * span ** 2) return points;
  return [
    [left, top],
    [right, top],
    [right, bottom],
    [left, bottom],
  ];
}

/** A polygon in the map's coordinates, as text. */
export function areaOf(corners) {
  const stride = Math.ceil(corners.length / MOST_CORNERS);
  const kept = corners.filter((_, at) => at % stride === 0);
  return kept.map((corner) => corner.map((value) => Math.round(value * STEPS)).join(".")).join("_");
}

export function rowsInArea(area, xy) {
  const corners = area.split("_").map((corner) => corner.split(".").map((value) => value / STEPS));
  const rows = Array.from({ length: xy.length / 2 }, (_, row) => row);
  return rows.filter((row) => isInside(xy[2 * row], xy[2 * row + 1], corners));
}

/** Whether a ray from the point crosses the polygon's sides an odd number of times. */
function isInside(x, y, corners) {
  let inside = false;
  let from = corners.at(-1);
  for (const to of corners) {
    const spans = from[1] > y !== to[1] > y;
    if (spans && x < from[0] + ((to[0] - from[0]) * (y - from[1])) / (to[1] - from[1]))
      inside = !inside;
    from = to;
  }
  return inside;
}
