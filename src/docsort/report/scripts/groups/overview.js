// The pages that sum up: every group at a glance, and the quality figures.

import { h, number, redraw } from "../common/dom.js";
import { figureTiles, meter, noticeList } from "../common/shell.js";

export function groupsView(store) {
  const { corpus } = store;
  const element = h("div.sheet.scrolls");
  const tile = (group) =>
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
        h("span.count", null, number(group.size)),
      ),
      meter(group.size / corpus.groups[0].size, group.colour),
      h("span.muted", { dir: "auto" }, group.terms.slice(0, 8).join(", ")),
    );
  store.watch(["topic", "revision"], () =>
    redraw(element, h("div.tiles", null, corpus.groups.map(tile))),
  );
  return element;
}

export function qualityView({ corpus }) {
  const section = ({ heading, figures }) => [h("h2.eyebrow", null, heading), figureTiles(figures)];
  const evidence = JSON.stringify(corpus.evidence, null, 2);
  return h(
    "div.sheet.scrolls",
    { tabindex: 0 },
    corpus.live && h("p.muted", null, "These figures describe the groups as found, before edits."),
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
