// The filter by columns: for each, a value or a run of periods that documents must have.
//
// In the address, `by.region=North` is a value, and `time.date=Jan 2025&to.time.date=Mar 2025` a run.

import { h } from "../common/dom.js";

/** A column's name in the address. One column may be broken down both by value and by period. */
export const keyOf = (column) => `${column.period ? "time" : "by"}.${column.name}`;
export const columnKeyed = (corpus, key) => corpus.columns.find((column) => keyOf(column) === key);
export const titleOf = ({ name, period }) => (period ? `${name} by ${period}` : name);

/** The address's fields for the values from `first` to `last`, or with neither for any value. */
export const filterFields = (column, first, last = first) => ({
  [keyOf(column)]: column.labels[first],
  [`to.${keyOf(column)}`]: last === first ? null : column.labels[last],
});

export const noFilter = ({ columns }) =>
  Object.assign({}, ...columns.map((column) => filterFields(column)));

/** The filter that an address means, which is `before` itself if that has not changed. */
export function filterAt(place, corpus, before) {
  const parts = corpus.columns.flatMap((column) => {
    const [first, last] = ["", "to."].map((to) => column.labels.indexOf(place[to + keyOf(column)]));
    return first < 0 ? [] : [{ column, first, last: Math.max(first, last) }];
  });
  if (!parts.length) return null;
  const key = JSON.stringify(parts.map(({ column, first, last }) => [keyOf(column), first, last]));
  if (key === before?.key) return before;
  return { key, parts, rows: corpus.order.filter((row) => passes(parts, row)) };
}

export const passes = (parts, row) =>
  parts.every(({ column, first, last }) => column.codes[row] >= first && column.codes[row] <= last);

const partFor = (store, column) => store.state.filter?.parts.find((part) => part.column === column);

export function isChosen(store, column, at) {
  const part = partFor(store, column);
  return Boolean(part) && at >= part.first && at <= part.last;
}

/** Filter by one value, or stop doing so. With Shift, extend a run of numbers or periods to it. */
export function toggleValue(store, column, at, { shiftKey }) {
  const part = partFor(store, column);
  let run = part?.first === at && part.last === at ? [] : [at];
  if (shiftKey && part && Math.max(at, part.last) < column.n_ordered)
    run = [Math.min(at, part.first), Math.max(at, part.last)];
  return store.go({ ...filterFields(column, ...run), document: null });
}

export function valuesNamed(column, first, last = first) {
  const { name, labels, period } = column;
  const week = period === "week" && first < column.n_known ? "week of " : "";
  return `${name}: ${week}${labels[first]}${last === first ? "" : ` – ${labels[last]}`}`;
}

/** The filter's parts, each as a button that removes it. */
export function filterChips(store) {
  const chip = ({ column, first, last }) =>
    h(
      "button.chip.filter",
      { title: "Remove this filter", onclick: () => store.go(filterFields(column)) },
      h("bdi", null, valuesNamed(column, first, last)),
      " ×",
    );
  const { filter } = store.state;
  return filter && h("p.chips", { "aria-label": "Filters" }, filter.parts.map(chip));
}
