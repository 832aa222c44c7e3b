// One document in full, with those that are like it, that it cites and that cite it.

import { button, counted, h, icon, number, redraw } from "../common/dom.js";
import { highlighted } from "../common/highlight.js";
import { pagedList } from "../common/shell.js";
import { moveDocuments } from "./edits.js";
import { breadcrumbs, documentCard } from "./list.js";

export function documentReader(store, list) {
  const { corpus } = store;
  const element = h("article.reader.scrolls", { tabindex: -1, "aria-label": "Document" });
  let opener;

  function related(heading, rows) {
    if (!rows?.length) return null;
    const cards = async (some) =>
      (await store.source.excerpts(some)).map((item) => documentCard(store, item));
    return [h("h3.eyebrow.toolbar", null, heading), pagedList(rows, cards).element];
  }

  function content(item) {
    const { pattern } = store;
    const facts = [
      item.id ? `id ${item.id}` : `document ${number(item.number)}`,
      item.label && `label ${item.label}`,
    ];
    return [
      h(
        "div.toolbar",
        null,
        h(
          "button.link",
          { onclick: () => store.go({ document: null }) },
          icon("back"),
          "Back to the list",
        ),
        corpus.live &&
          button("Move…", () => moveDocuments(store, [item.row]), { "data-key": "move" }),
      ),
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

  store.watch(["document", "revision"], async ({ document: row }) => {
    const item = row === null ? null : await store.source.document(row);
    if (row !== store.state.document) return;
    const hadFocus = element.contains(document.activeElement);
    if (element.hidden) opener = document.activeElement;
    element.hidden = !item;
    list.inert = Boolean(item);
    if (!item) return hadFocus && opener?.focus({ preventScroll: true });
    redraw(element, content(item));
    element.scrollTop = 0;
    element.focus();
  });
  return element;
}
