// The names on the map: where each belongs, and which have room at this zoom.

import { directionOf } from "../common/direction.js";
import { clamp } from "../common/dom.js";

// Where to try a name, in letter heights from its place.
const NUDGES = [0, -0.8, 0.8, -1.6, 1.6].flatMap((down) =>
  [0, -1.2, 1.2].map((right) => [right, down]),
);

/** A name on one line, or broken near its middle, at a comma for preference. */
function linesOf(name) {
  const spaces = [...name.matchAll(/ /g)].map((space) => space.index);
  const cost = (at) => Math.abs(at - name.length / 2) - 4 * (name[at - 1] === ",");
  const [at] = spaces.sort((a, b) => cost(a) - cost(b));
  const lines = name.length > 15 && at ? [name.slice(0, at), name.slice(at + 1)] : [name];
  return lines
    .map((line) => [...line])
    .map((line) => (line.length > 26 ? [...line.slice(0, 24), "…"] : line).join(""));
}

/** Groups before subgroups and large before small: the order in which names claim room. */
export function mapNames(corpus) {
  return [...corpus.topics.values()]
    .filter((topic) => topic.group && topic.centre)
    .sort((a, b) => (a !== a.group) - (b !== b.group) || b.size - a.size)
    .map((topic) => ({ topic, lines: linesOf(topic.name), ...topic.centre }));
}

/** Draw the names that fit without overlap, and return their boxes. */
export function drawNames(context, names, camera, { chosen, isLit, paper, ink, font }) {
  const boxes = [];
  const isFree = (box) =>
    !boxes.some(
      (other) =>
        Math.abs(other.x - box.x) < other.halfWidth + box.halfWidth &&
        Math.abs(other.y - box.y) < other.halfHeight + box.halfHeight,
    );
  Object.assign(context, {
    textAlign: "center",
    textBaseline: "middle",
    lineJoin: "round",
    lineWidth: 4,
    strokeStyle: paper,
  });
  const isChosen = (name) => name.topic === chosen;
  const largest = (names.length > 12 ? 12.5 : 14) - (camera.width < 520 ? 2 : 0);

  for (const name of [...names.filter(isChosen), ...names.filter((name) => !isChosen(name))]) {
    const { topic, lines } = name;
    const minor = topic !== topic.group;
    const inChosen = chosen?.group && topic.path.includes(chosen);
    if (minor && !inChosen && (camera.zoom < 1.9 || !isLit(topic))) continue;
    const [x, y] = camera.toScreen(name.x, name.y);
    if (x < 0 || y < 0 || x > camera.width || y > camera.height) continue;
    const size = minor ? largest - 1 : largest + clamp(camera.zoom - 1, 0, 2);
    const style = `${minor ? 500 : 650} ${Math.round(2 * size) / 2}px ${font}`;
    if (name.style !== style) {
      context.font = name.style = style;
      name.halfWidth = Math.max(...lines.map((line) => context.measureText(line).width)) / 2 + 3;
    }
    const { halfWidth } = name;
    const halfHeight = 0.58 * size * lines.length + 1;
    const box = NUDGES.map(([right, down]) => ({
      topic,
      halfWidth,
      halfHeight,
      x: clamp(x + right * size, halfWidth, camera.width - halfWidth),
      y: y + down * size,
    })).find(isFree);
    if (!box) continue;
    boxes.push(box);
    context.font = style;
    context.direction = directionOf(topic.name);
    context.fillStyle = `color-mix(in oklab, ${topic.colour} 45%, ${ink})`;
    for (const [paint, opacity] of [
      ["strokeText", 0.85],
      ["fillText", 1],
    ]) {
      context.globalAlpha = isLit(topic) ? opacity : 0.5;
      for (const [at, line] of lines.entries())
        context[paint](line, box.x, box.y + 1.16 * size * (at - (lines.length - 1) / 2));
    }
    if (boxes.length === 100) break;
  }
  context.globalAlpha = 1;
  return boxes;
}
