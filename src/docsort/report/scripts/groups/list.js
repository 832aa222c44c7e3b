// The chosen topic or search: its name, terms and documents.

import { counted, h, number, percent, redraw } from "../common/dom.js";
import { highlighted, passage } from "../common/highlight.js";
import { noticeList, pagedList } from "../common/shell.js";
import { swatch } from "./corpus.js";
import { documentPicker, topicActions } from "./edits.js";
import { SELECTION } from "./store.js";

export function groupTag(topic) {
  return h("span.tag", null, swatch(topic), h("bdi.name", null, topic.name));
}

export function documentCard(store, item, { pattern, before, after, showGroup = true } = {}) {
  const { corpus } = store;
  const cited = corpus.times_cited?.[item.row];
  const text = passage(item.text, pattern) || (item.title ? "" : "(no text)");
  return h(
    "li.card",
    null,
    before,
    h(
      "button.open",
      { "data-key": `row-${item.row}`, onclick: () => store.go({ document: item.row }) },
      item.title && h("strong", { dir: "auto" }, highlighted(item.title, pattern)),
      h("span.excerpt", { dir: "auto" }, highlighted(text, pattern)),
      h(
        "span.meta",
        null,
        showGroup && groupTag(corpus.groupOf(item.row)),
        store.topic?.typical.includes(item.row) && h("span.badge", null, "typical"),
        cited > 0 && h("span", null, `cited ${counted(cited, "time")}`),
        h("bdi.id", null, item.id ?? `#${item.number}`),
      ),
    ),
    after,
  );
}

export function breadcrumbs(store, topics) {
  const crumb = (id, name) =>
    h("button.link", { onclick: () => store.openTopic(id) }, h("bdi", null, name));
  return h(
    "p.crumbs",
    null,
    crumb(null, "All"),
    topics.map(({ id, name }) => [" / ", crumb(id, name)]),
  );
}

function selectionHeading(store, count) {
  const { corpus, topic } = store;
  const { hits, subset } = store.state;
  const name = subset?.name ?? topic?.name ?? (hits ? hits.query : "All documents");
  const size = topic?.size ?? corpus.size;
  const summary =
    hits || subset
      ? [counted(count, hits ? "matching document" : "document")]
      : [
          counted(size, "document"),
          topic && `${percent(size / corpus.size, 1)} of all`,
          count < size && `${number(count)} in this report`,
        ];
  const term = (text) =>
    h(
      "button.chip",
      { dir: "auto", title: "Search for this", onclick: () => store.search(text) },
      text,
    );
  return h(
    "header.about",
    null,
    (topic || subset) && breadcrumbs(store, topic?.path.slice(0, -1) ?? []),
    h("h2", null, topic?.group && swatch(topic), h("bdi", null, name)),
    h("p.muted", null, summary.filter(Boolean).join(" · ")),
    topic?.terms.length > 0 && h("p.chips", { "aria-label": "Key terms" }, topic.terms.map(term)),
    topic && corpus.live && topicActions(store, topic),
    !topic && !subset && noticeList(hits?.notices ?? corpus.sampling),
  );
}

function sortMenu(store) {
  const { hits, sort } = store.state;
  const choices = {
    typical: hits && store.corpus.live ? "Best match" : "Most typical",
    reversed: hits && store.corpus.live ? "Weakest match" : "Least typical",
    input: "File order",
    ...(store.corpus.times_cited && { cited: "Most cited" }),
  };
  const onchange = (event) => store.update({ sort: event.target.value });
  return h(
    "select.plain",
    { "aria-label": "Order", "data-key": "sort", onchange },
    Object.entries(choices).map(([value, label]) =>
      h("option", { value, selected: value === sort }, label),
    ),
  );
}

function sortedRows(store) {
  const { rows, corpus } = store;
  return {
    typical: () => rows,
    reversed: () => rows.toReversed(),
    input: () => rows.toSorted((a, b) => a - b),
    cited: () => rows.toSorted((a, b) => corpus.times_cited[b] - corpus.times_cited[a]),
  }[store.state.sort]();
}

export function documentList(store) {
  const element = h("div.list.scrolls");
  let latest;

  async function draw({ keepPlace }) {
    const rows = sortedRows(store);
    const picker = store.corpus.live ? documentPicker(store, rows) : null;
    const options = { pattern: store.pattern, showGroup: !store.topic?.group };
    const cards = async (some) => {
      const items = await store.source.excerpts(
        some,
        store.state.hits?.marks.join(" ").slice(0, 500),
      );
      return items.map((item) =>
        documentCard(store, item, { ...options, before: picker?.box(item.row) }),
      );
    };
    const shown = keepPlace ? Math.min(element.querySelectorAll(".card").length, 400) : 0;
    const list = pagedList(rows, cards, shown);
    latest = list;
    await list.ready;
    if (list !== latest) return;
    const place = keepPlace ? element.scrollTop : 0;
    redraw(
      element,
      selectionHeading(store, rows.length),
      h(
        "div.toolbar",
        null,
        picker?.controls ?? h("span.eyebrow", null, "Documents"),
        sortMenu(store),
      ),
      rows.length ? list.element : h("p.empty", null, "No document matches."),
    );
    element.scrollTop = place;
  }

  let revision = store.state.revision;
  store.watch([...SELECTION, "sort"], (state) => {
    draw({ keepPlace: revision !== state.revision });
    revision = state.revision;
  });
  return element;
}
