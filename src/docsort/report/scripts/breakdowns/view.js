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
  const { period, is_thin, totals } = column;
  if (period && measure === "count")
    return `Bars count the group's documents in each ${period}, on the row's own scale.`;
  if (period) {
    const hasThin = is_thin.some((isThin, at) => isThin && totals[at] && at < column.n_known);
    const thin = hasThin ? " Periods with very few documents are left blank." : "";
    return `Bars show the group's share of each ${period}, on the row's own scale.${thin}`;
  }
  return {
    share: "Of the documents with each value, the part that is in the group.",
    "of group": "Of the group's documents, the part that has each value.",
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
    const measures = MEASURES.filter(
      (name) => !column.period || name === "share" || name === "count",
    );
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
        h("p.eyebrow", null, "Every group, unfiltered"),
        measures.map((name) => choice(name, name === measure, name, { measure: name })),
      ),
      h("p.muted", null, explanation(column, measure)),
      h("div.scrolls.table", null, groupsTable(store, column)),
    );
    [element.scrollTop, element.querySelector(".table").scrollLeft] = places;
  });
  return element;
}
