// The pages that sum up: every group at a glance, and the quality figures.

import { h, number, redraw } from "../common/dom.js";
import { oneTabStop } from "../common/focus.js";
import { figureTiles, meter, noticeList } from "../common/shell.js";

export function groupsView(store) {
  const { corpus } = store;
  const element = h("div.sheet.scrolls");
  const tile = ({ group, count }, most) =>
    h(
      "button.tile",
      {
        "data-key": `group-${group.id}`,
        "aria-pressed": String(group === store.topic?.group),
        onclick: () => store.openTopic(group.id),
      },
      h(
        "span.line",
        null,
        h("strong", { dir: "auto" }, group.name),
        h(
          "span.count",
          null,
          store.state.hits || store.state.filter
            ? `${number(count)} of ${number(group.size)}`
            : number(count),
        ),
      ),
      meter(count / most, group.colour),
      h("span.muted", { dir: "auto" }, group.terms.slice(0, 8).join(", ")),
    );
  const tiles = oneTabStop(h("div.tiles"));
  element.append(tiles);
  store.watch(["topic", "hits", "filter", "revision"], () => {
    const countOf = store.counter;
    const shown = corpus.groups
      .map((group) => ({ group, count: countOf(group) }))
      .filter(({ count }) => count)
      .sort((a, b) => b.count - a.count);
    redraw(
      tiles,
      shown.map((one) => tile(one, shown[0].count)),
      !shown.length && h("p.muted", null, "No group to show."),
    );
  });
  return element;
}

export function qualityView({ corpus }) {
  const section = ({ heading, figures }) => [h("h2.eyebrow", null, heading), figureTiles(figures)];
  const evidence = JSON.stringify(corpus.evidence, null, 2);
  return h(
    "div.sheet.scrolls",
    { tabindex: 0 },
    corpus.live && h("p.muted", null, "These figures do not follow your edits."),
    corpus.quality.map(section),
    corpus.notices.length > 0 && [h("h2.eyebrow", null, "Notices"), noticeList(corpus.notices)],
    evidence !== "{}" &&
      h(
        "details",
        null,
        h("summary", null, "How the method reached this answer"),
        h("pre", null, evidence),
      ),
  );
}
