// A colour for each group, unlike those of its neighbours on the map.

export const PALETTE = [
  "#4c7be8",
  "#f08a3c",
  "#22a884",
  "#e2557b",
  "#9468e0",
  "#d4a617",
  "#25a9d1",
  "#7cb13a",
  "#d9553f",
  "#d267c9",
  "#a9794f",
  "#5a9aa0",
  "#7f8ff4",
  "#e8879c",
  "#3f9448",
  "#b5547f",
  "#c27a12",
  "#2f86b8",
  "#a3a02c",
  "#b48ad6",
];
export const GREY = "#8d95a3";

const channels = (colour) => [1, 3, 5].map((at) => parseInt(colour.slice(at, at + 2), 16));
const apart = (a, b) => Math.hypot(...a.map((value, axis) => value - b[axis]));
// From 1 for the same colour to nearly 0 for those that nobody would confuse.
const LIKENESS = PALETTE.map((a) =>
  PALETTE.map((b) => Math.exp(-((apart(channels(a), channels(b)) / 70) ** 2))),
);

/** Gives each group a colour once, so that an edit changes no other group's. */
export class Colours {
  places = new Map(); // A group's id: its place in the palette.

  /** Groups with ids below `found` were there before any edit, and take the palette in order. */
  constructor(found = Infinity) {
    this.fixed = Math.min(found, PALETTE.length);
  }

  /** Colour the groups that have none. A group's `centre` is its {x, y} on the map, or null. */
  extend(groups) {
    const nearness = (a, b) => (a && b ? 1 / (Math.hypot(a.x - b.x, a.y - b.y) ** 3 + 1e-6) : 1);
    for (const group of groups.toSorted((a, b) => a.id - b.id)) {
      if (this.places.has(group.id)) continue;
      const uses = PALETTE.map(() => 0);
      const near = PALETTE.map(() => 0);
      for (const other of groups.filter(({ id }) => this.places.has(id))) {
        uses[this.places.get(other.id)]++;
        near[this.places.get(other.id)] += nearness(group.centre, other.centre);
      }
      const costs = LIKENESS.map((likeness, place) =>
        uses[place] && uses.includes(0)
          ? Infinity
          : likeness.reduce((sum, like, other) => sum + like * near[other], 0),
      );
      this.places.set(
        group.id,
        group.id < this.fixed ? group.id : costs.indexOf(Math.min(...costs)),
      );
    }
  }

  of(group) {
    return group ? PALETTE[this.places.get(group.id)] : GREY;
  }
}
