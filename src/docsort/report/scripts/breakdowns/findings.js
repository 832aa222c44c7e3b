// What stands out. Each finding opens the documents that it is about.

import { h, redraw } from "../common/dom.js";
import { oneTabStop } from "../common/focus.js";
import { swatch } from "../groups/corpus.js";
import { filterFields, keyOf, noFilter, titleOf } from "./filter.js";

/** The segments that a finding is about: [first, last]. */
export const runOf = (column, { first, last }) =>
  [first, last].map((label) => column.labels.indexOf(label));

export function findingsView(store) {
  const { corpus } = store;
  const element = h("div.sheet.scrolls");

  function item(column, finding, at) {
    const topic = corpus.topics.get(finding.cluster);
    const fields = { ...noFilter(corpus), ...filterFields(column, ...runOf(column, finding)) };
    const onclick = () =>
      store.choose({ ...fields, topic: topic.id, search: null, column: keyOf(column) });
    // The name is set apart, so that one in a right-to-left script leaves the sentence in order.
    const claim = finding.text.slice(`“${finding.cluster_label}”`.length);
    return h(
      "button.tile.finding",
      { "data-key": `finding-${corpus.columns.indexOf(column)}-${at}`, onclick },
      swatch(topic),
      h("span", null, h("strong", null, h("bdi", null, topic.name)), claim),
    );
  }

  function section(column) {
    const { findings } = corpus.breakdownOf(column);
    const items = findings.map((finding, at) => item(column, finding, at));
    return [
      h("h2.eyebrow", null, titleOf(column)),
      items.length
        ? oneTabStop(h("div.findings", null, items))
        : h("p.muted", null, "Nothing stands out by more than chance would give."),
    ];
  }

  const method =
    "Each finding passed a test that allows for all the comparisons made. " +
    "Choose one to read its documents.";
  store.watch(["revision"], () =>
    redraw(element, h("p.muted", null, method), corpus.columns.map(section)),
  );
  return element;
}
