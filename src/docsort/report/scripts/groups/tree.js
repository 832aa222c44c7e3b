// The directory of topics, with the themes of a search above it.

import { h, icon, number, redraw } from "../common/dom.js";
import { swatch } from "./corpus.js";

/** Arrow keys for a flat list of tree items. `toggle(item)` opens or closes one. */
export function treeKeys(event, toggle) {
  const item = event.target.closest("[role=treeitem]");
  if (!item) return;
  const items = [...event.currentTarget.querySelectorAll("[role=treeitem]")];
  const at = items.indexOf(item);
  const expanded = item.getAttribute("aria-expanded");
  const level = (other) => Number(other.getAttribute("aria-level"));
  const parent = () => items.slice(0, at).findLast((other) => level(other) < level(item));
  const action = {
    ArrowDown: () => items[at + 1]?.focus(),
    ArrowUp: () => items[at - 1]?.focus(),
    ArrowRight: () => (expanded === "false" ? toggle(item) : expanded && items[at + 1].focus()),
    ArrowLeft: () => (expanded === "true" ? toggle(item) : parent()?.focus()),
    Home: () => items[0].focus(),
    End: () => items.at(-1).focus(),
    Enter: () => item.dispatchEvent(new MouseEvent("click")),
    " ": () => item.dispatchEvent(new MouseEvent("click")),
  }[event.key];
  if (!action) return;
  event.preventDefault();
  action();
}

function topicTree(store) {
  const { corpus } = store;
  const flipped = new Set(); // Broad themes start open, and groups closed.
  const isOpen = (topic) => (topic.kind === "theme") !== flipped.has(topic.id);
  const tree = h("div.tree", {
    role: "tree",
    "aria-label": "Topics",
    onkeydown: (event) => treeKeys(event, (item) => toggle(Number(item.dataset.key))),
  });

  function toggle(id) {
    if (!flipped.delete(id)) flipped.add(id);
    draw();
  }

  function item(topic, count) {
    const chosen = (store.topic?.id ?? null) === topic.id;
    const twist = (event) => {
      event.stopPropagation();
      toggle(topic.id);
    };
    return h(
      `div.row.${topic.kind}`,
      {
        role: "treeitem",
        tabindex: chosen ? 0 : -1,
        title: topic.name,
        "data-key": String(topic.id),
        "aria-level": topic.path.length || 1,
        "aria-selected": String(chosen),
        "aria-expanded": topic.children.length ? String(isOpen(topic)) : null,
        "--depth": Math.max(topic.path.length - 1, 0),
        onclick: () => store.openTopic(topic.id),
      },
      topic.children.length
        ? h("span.twist", { onclick: twist }, icon("chevron"))
        : h("span.twist"),
      topic.group && swatch(topic),
      h("bdi.name", null, topic.name),
      h("span.count", null, number(count)),
    );
  }

  function draw() {
    const { hits } = store.state;
    const found = hits && corpus.mask(hits.rows);
    const branch = (topic) => {
      const count = found ? topic.members.reduce((sum, row) => sum + found[row], 0) : topic.size;
      if (!count && !store.topic?.path.includes(topic)) return [];
      return [item(topic, count), ...(isOpen(topic) ? topic.children.flatMap(branch) : [])];
    };
    const all = {
      id: null,
      name: hits ? "All matches" : "All documents",
      kind: "all",
      path: [],
      children: [],
    };
    redraw(tree, item(all, hits?.rows.length ?? corpus.size), corpus.roots.flatMap(branch));
    if (!tree.querySelector("[tabindex='0']")) tree.firstChild.tabIndex = 0;
  }

  store.watch(["topic", "hits", "revision"], () => {
    for (const above of store.topic?.path.slice(0, -1) ?? []) if (!isOpen(above)) toggle(above.id);
    draw();
  });
  return tree;
}

function searchThemes(store) {
  const element = h("section.themes");
  store.watch(["hits", "subset"], ({ hits, subset }) => {
    element.hidden = !hits?.themes.length;
    const item = (theme, at) =>
      h(
        "button.row",
        {
          title: theme.name,
          "data-key": `theme-${at}`,
          "aria-pressed": String(theme === subset),
          onclick: () =>
            store.update({ subset: theme === subset ? null : theme, topic: null, document: null }),
        },
        h("bdi.name", null, theme.name),
        h("span.count", null, number(theme.rows.length)),
      );
    redraw(element, h("h2.eyebrow", null, "Themes in the hits"), hits?.themes.map(item));
  });
  return element;
}

export function sidebar(store) {
  return h(
    "nav.sidebar",
    { "aria-label": "Topics" },
    searchThemes(store),
    h("h2.eyebrow", null, "Topics"),
    topicTree(store),
  );
}
