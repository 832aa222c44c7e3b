// The chosen documents, counted by a column. A click on a bar filters by its value or period.

import { clamp, counted, h, number, percent } from "../common/dom.js";
import { oneTabStop } from "../common/focus.js";
import { isChosen, passes, toggleValue, valuesNamed } from "./filter.js";

// With more periods than these, the bars have no room for their labels, or for their counts.
const [MOST_LABELS, MOST_COUNTS] = [13, 16];

/** Counts under everything chosen but the column's own filter, so that its other bars remain. */
function countsShown(store, column) {
  const { corpus, topic } = store;
  const { hits, subset, filter } = store.state;
  const parts = filter?.parts.filter((part) => part.column !== column) ?? [];
  if (!hits && !subset && !parts.length) return corpus.countsOf(column, topic);
  const masks = [hits, subset].filter(Boolean).map(({ rows }) => corpus.mask(rows));
  const counts = column.labels.map(() => 0);
  for (const row of topic?.members ?? corpus.order)
    if (passes(parts, row) && masks.every((mask) => mask[row])) counts[column.codes[row]]++;
  return counts;
}

export const fraction = (part, whole) => percent(whole ? clamp(part / whole, 0, 1) : 0, 1);

/** The first and last period under a series. */
export const timeAxis = ({ labels, n_known }) =>
  h("span.ends", null, h("span", null, labels[0]), h("span", null, labels[n_known - 1]));

export function selectionBars(store, column) {
  const counts = countsShown(store, column);
  const most = Math.max(...counts);
  const colour = store.topic?.colour ?? "var(--accent)";
  const bar = (selector, at, ...children) =>
    h(
      selector,
      {
        title: `${valuesNamed(column, at)}, ${counted(counts[at], "document")}`,
        "data-key": `bar-${at}`,
        "aria-pressed": String(isChosen(store, column, at)),
        "--share": fraction(counts[at], most),
        "--colour": colour,
        onclick: (event) => toggleValue(store, column, at, event),
      },
      children,
    );
  const lying = (at) =>
    bar(
      "button.bar",
      at,
      h("bdi.name", null, column.labels[at]),
      h("span.length"),
      h("span.count", null, number(counts[at])),
    );
  const places = [...counts.keys()];
  if (!column.period) return oneTabStop(h("div.bars", null, places.map(lying)));
  const periods = places.slice(0, column.n_known);
  const isRoomy = column.n_known <= MOST_COUNTS;
  const standing = (at) =>
    bar("button.period", at, isRoomy && h("span.count", null, number(counts[at])));
  return [
    h(
      "div",
      null,
      oneTabStop(h("div.series.tall", null, periods.map(standing))),
      column.n_known <= MOST_LABELS
        ? h(
            "div.ends.each",
            null,
            periods.map((at) => h("span", null, column.labels[at])),
          )
        : timeAxis(column),
    ),
    places.slice(column.n_known).map(lying),
  ];
}
