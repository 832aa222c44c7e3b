// The chosen topic or search: its name, terms and documents.

import { filterChips } from "../breakdowns/filter.js";
import { counted, h, number, percent, redraw } from "../common/dom.js";
import { oneTabStop } from "../common/focus.js";
import { highlighted, passage } from "../common/highlight.js";
import { noticeList, pagedList } from "../common/shell.js";
import { swatch } from "./corpus.js";
import { topicActions } from "./edits.js";
import { documentPicker } from "./picker.js";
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
      { "data-key": `row-${item.row}`, onclick: () => store.openDocument(item.row) },
      item.title && h("strong", { dir: "auto" }, highlighted(item.title, pattern)),
      h("span.excerpt", { dir: "auto" }, highlighted(text, pattern)),
      h(
        "span.meta",
        null,
        showGroup && groupTag(corpus.groupOf(item.row)),
        store.topic?.typical.includes(item.row) && h("span.badge", null, "typical"),
        corpus.arrived.has(item.row) && h("span.badge", null, "new"),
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

/** How a search was widened, when it found nothing as typed. */
function searchNotices({ rows, forms, partial, has_all }) {
  if (!rows.length) return [];
  const inPart = (word) =>
    `No document has “${word}” itself, so ${forms.includes(`${word}*`) ? "words that begin with it" : "parts of it"} count.`;
  return [
    ...partial.map(inPart),
    !has_all && "No document has all these words. These have some of them.",
  ].filter(Boolean);
}

function selectionHeading(store, count) {
  const { corpus, topic } = store;
  const { hits, subset, filter } = store.state;
  const name =
    subset?.name ?? topic?.name ?? hits?.query ?? `${filter ? "Filtered" : "All"} documents`;
  const [size, whole] = [store.counter(topic), store.counter(null)];
  const summary =
    hits || subset
      ? [
          counted(count, hits ? "matching document" : "document"),
          hits &&
            whole > count &&
            h("button.link", { onclick: () => store.openTopic(null) }, `${number(whole)} in all`),
        ]
      : [
          counted(size, "document"),
          topic &&
            whole > 0 &&
            `${percent(size / whole, 1)} of ${filter ? "those filtered" : "all"}`,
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
    h(
      "p.muted",
      null,
      summary
        .filter(Boolean)
        .flatMap((part) => [" · ", part])
        .slice(1),
    ),
    filterChips(store),
    topic?.terms.length > 0 &&
      oneTabStop(h("p.chips", { "aria-label": "Key terms" }, topic.terms.map(term))),
    // These act on the whole topic, so they never stand above a part of it.
    topic && corpus.live && !hits && !subset && !filter && topicActions(store, topic),
    hits && noticeList(searchNotices(hits)),
    (hits || filter || !(topic || subset)) && noticeList(corpus.sampling),
  );
}

/** The orders that the list can take just now, the default first. */
function ordersOf(store) {
  const { live, times_cited: cited } = store.corpus;
  const { hits } = store.state;
  const sorted = (compare) => () => store.rows.sort(compare);
  return [
    live && hits && { name: "best", label: "Best match", rows: () => store.narrow(hits.rows) },
    { name: "typical", label: "Most typical", rows: () => store.rows },
    { name: "untypical", label: "Least typical", rows: () => store.rows.reverse() },
    { name: "file", label: "File order", rows: sorted((a, b) => a - b) },
    cited && { name: "cited", label: "Most cited", rows: sorted((a, b) => cited[b] - cited[a]) },
  ].filter(Boolean);
}

function chosenOrder(store) {
  const orders = ordersOf(store);
  return orders.find(({ name }) => name === store.state.order) ?? orders[0];
}

function orderMenu(store, chosen) {
  const onchange = (event) => store.go({ order: event.target.value });
  return h(
    "select.plain",
    { "aria-label": "Order", "data-key": "order", onchange },
    ordersOf(store).map(({ name, label }) =>
      h("option", { value: name, selected: name === chosen }, label),
    ),
  );
}

export function documentList(store) {
  const element = h("div.list.scrolls");
  let latest;

  async function draw({ keepPlace }) {
    const order = chosenOrder(store);
    const rows = order.rows();
    const picker = store.corpus.live ? documentPicker(store, rows) : null;
    const options = { pattern: store.pattern, showGroup: !store.topic?.group };
    const cards = async (some) => {
      const items = await store.source.excerpts(some, { whole: Boolean(options.pattern) });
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
        orderMenu(store, order.name),
      ),
      rows.length ? list.element : h("p.empty", null, "No document matches."),
    );
    element.scrollTop = place;
  }

  let revision = store.state.revision;
  store.watch([...SELECTION, "order"], (state) => {
    draw({ keepPlace: revision !== state.revision });
    revision = state.revision;
  });
  return element;
}
