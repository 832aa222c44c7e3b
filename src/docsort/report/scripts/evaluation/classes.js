// Every class's scores, with how often it was missed and added.

import { h, number, percent } from "../common/dom.js";
import { oneTabStop } from "../common/focus.js";
import { meter } from "../common/shell.js";

export function classTable({ names, classes, multilabel }, choose) {
  const link = (choice, content, label) =>
    h("button.link", { tabindex: -1, "aria-label": label, onclick: () => choose(choice) }, content);
  function errors(at, side) {
    const count = number(classes[at][side]);
    const label = `${names[at]} ${side}: ${count}`;
    return h("td", null, classes[at][side] ? link({ [side]: at }, count, label) : count);
  }
  const score = (value) => h("td", null, percent(value, 1), meter(value, "var(--accent)"));
  const row = (at) =>
    h(
      "tr",
      null,
      h("th", { scope: "row" }, link({ label: at }, h("bdi", null, names[at]))),
      h("td", null, number(classes[at].support)),
      errors(at, "missed"),
      errors(at, "added"),
      ["precision", "recall", "f1"].map((name) => score(classes[at][name])),
    );
  const added = multilabel ? "Added" : "Taken for it";
  const headings = [
    "Class, weakest first",
    "Documents",
    "Missed",
    added,
    "Precision",
    "Recall",
    "F1",
  ];
  // A class with no documents and no errors scores 0, but is not weak.
  const rank = (at) => (classes[at].support + classes[at].added ? classes[at].f1 : 2);
  const table = h(
    "table.scores",
    null,
    h(
      "thead",
      null,
      h(
        "tr",
        null,
        headings.map((name) => h("th", { scope: "col" }, name)),
      ),
    ),
    h("tbody", null, [...classes.keys()].sort((a, b) => rank(a) - rank(b)).map(row)),
  );
  return h("div.table-frame.scrolls", null, oneTabStop(table));
}
