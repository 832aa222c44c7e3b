// One document in full, with those that are like it, that it cites and that cite it.

import { valuesNamed } from "../breakdowns/filter.js";
import { button, counted, h, icon, number, redraw } from "../common/dom.js";
import { highlighted } from "../common/highlight.js";
import { failure } from "../common/messages.js";
import { pagedList } from "../common/shell.js";
import { moveDocuments } from "./edits.js";
import { breadcrumbs, documentCard } from "./list.js";

export function documentReader(store, list) {
  const { corpus } = store;
  const element = h("article.reader.scrolls", { tabindex: -1, "aria-label": "Document" });
  let opener;
  let shownRow = null;

  function related(heading, rows) {
    if (!rows?.length) return null;
    const cards = async (some) =>
      (await store.source.excerpts(some)).map((item) => documentCard(store, item));
    return [h("h3.eyebrow.toolbar", null, heading), pagedList(rows, cards).element];
  }

  function toolbar(row) {
    return h(
      "div.toolbar",
      null,
      h(
        "button.link",
        { onclick: () => store.openDocument(null) },
        icon("back"),
        "Back to the list",
      ),
      corpus.live && button("Move…", () => moveDocuments(store, [row]), { "data-key": "move" }),
    );
  }

  function content(item) {
    const { pattern } = store;
    const facts = [
      item.id ? `id ${item.id}` : `document ${number(item.number)}`,
      item.label && `label ${item.label}`,
      ...corpus.columns.map((column) => valuesNamed(column, column.codes[item.row])),
    ];
    return [
      toolbar(item.row),
      h(
        "div.about",
        null,
        breadcrumbs(store, corpus.homeOf(item.row).path),
        item.title && h("h2", { dir: "auto" }, h("span", null, highlighted(item.title, pattern))),
        h("p.muted", null, facts.filter(Boolean).join(" · ")),
        h("p.text", { dir: "auto" }, highlighted(item.text, pattern)),
        item.omitted > 0 &&
          h("p.notice", null, `${counted(item.omitted, "more character")} in the original.`),
      ),
      related(`Cites ${item.cites?.length}`, item.cites),
      related(`Cited by ${item.cited_by?.length}`, item.cited_by),
      related("Similar documents", item.similar),
    ];
  }

  function close() {
    const hadFocus = element.contains(document.activeElement);
    shownRow = null;
    element.hidden = true;
    list.inert = false;
    if (hadFocus) opener?.focus({ preventScroll: true });
  }

  function scrollToMatch() {
    element.scrollTop = 0;
    const mark = element.querySelector(".about mark");
    const depth = mark ? mark.getBoundingClientRect().top - element.getBoundingClientRect().top : 0;
    if (depth > 0.8 * element.clientHeight) element.scrollTop = depth - element.clientHeight / 3;
  }

  async function open(row) {
    const failed = (error) => [toolbar(row), failure(error, () => open(row))];
    const children = await store.source.document(row).then(content, failed);
    if (row !== store.state.document) return;
    if (element.hidden) opener = document.activeElement;
    element.hidden = false;
    list.inert = true;
    redraw(element, children);
    if (row === shownRow) return; // After an edit, the reader keeps its place.
    shownRow = row;
    // A page that opens at a document has no layout until it is first drawn.
    requestAnimationFrame(scrollToMatch);
    element.focus();
  }

  element.hidden = true;
  store.watch(["document", "hits", "revision"], ({ document: row }) =>
    row === null ? close() : open(row),
  );
  return element;
}
