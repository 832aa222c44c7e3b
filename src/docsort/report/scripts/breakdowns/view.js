// The breakdowns, one column at a time: the chosen documents above, and every group below.

import { button, h, redraw } from "../common/dom.js";
import { noticeList } from "../common/shell.js";
import { SELECTION } from "../groups/store.js";
import { selectionBars } from "./bars.js";
import { columnKeyed, keyOf, titleOf } from "./filter.js";
import { groupsTable, MEASURES, measureOf } from "./table.js";

/** What the bars count, in words. */
function selectionName(store, column) {
  const { hits, subset, filter } = store.state;
  const name = subset?.name ?? store.topic?.name ?? "All documents";
  const isNarrowed = hits || filter?.parts.some((part) => part.column !== column);
  return isNarrowed ? `${name}, as filtered` : name;
}

function explanation(column, measure) {
  if (column.period)
    return `Bars show the group's ${measure === "count" ? "documents in" : "share of the documents of"} each ${column.period}, on the row's own scale.`;
  return {
    share: "Of the documents with each value, the part that is in the group.",
    count: "The group's documents with each value.",
    lift: "The group's share of each value, divided by its share of all documents.",
  }[measure].concat(" Blue is above the group's usual share, and an outline marks a finding.");
}

export function breakdownsView(store) {
  const { corpus } = store;
  const element = h("div.sheet.scrolls.breakdowns");
  const choice = (label, isOn, key, fields) =>
    button(label, () => store.go(fields), { "aria-pressed": String(isOn), "data-key": key });

  store.watch([...SELECTION, "column", "measure", "view"], (state) => {
    if (state.view !== "Breakdowns") return; // A large table is not redrawn unseen.
    const column = columnKeyed(corpus, state.column) ?? corpus.columns[0];
    const measures = MEASURES.filter((name) => !column.period || name !== "lift");
    const measure = measures.find((name) => name === measureOf(store)) ?? "share";
    const places = [element.scrollTop, element.querySelector(".table")?.scrollLeft];
    redraw(
      element,
      h(
        "p.actions",
        null,
        corpus.columns.map((one, at) =>
          choice(titleOf(one), one === column, `column-${at}`, { column: keyOf(one) }),
        ),
      ),
      noticeList(column.notices),
      h("h2.eyebrow", null, h("bdi", null, selectionName(store, column))),
      selectionBars(store, column),
      h(
        "div.actions",
        null,
        h("p.eyebrow", null, "Every group"),
        measures.map((name) => choice(name, name === measure, name, { measure: name })),
      ),
      h("p.muted", null, explanation(column, measure)),
      h("div.scrolls.table", null, groupsTable(store, column)),
    );
    [element.scrollTop, element.querySelector(".table").scrollLeft] = places;
  });
  return element;
}
