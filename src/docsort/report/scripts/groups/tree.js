// The directory of topics, with the themes of a search above it.

import { h, icon, number, redraw } from "../common/dom.js";
import { oneTabStop } from "../common/focus.js";
import { swatch } from "./corpus.js";
import { SELECTION } from "./store.js";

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
    const chosen = !store.state.subset && store.state.topic === topic.id;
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
      topic.is_new && h("span.badge", null, "new"),
      h("span.count", null, number(count)),
    );
  }

  function draw() {
    const { hits, filter } = store.state;
    const countOf = store.counter;
    const branch = (topic) => {
      const count = countOf(topic);
      const isAwaited = topic.is_given && !hits; // A saved group shows even with no documents.
      if (!count && !isAwaited && !store.topic?.path.includes(topic)) return [];
      return [item(topic, count), ...(isOpen(topic) ? topic.children.flatMap(branch) : [])];
    };
    const all = {
      id: null,
      name: hits || filter ? "All matches" : "All documents",
      kind: "all",
      path: [],
      children: [],
    };
    redraw(tree, item(all, countOf(null)), corpus.roots.flatMap(branch));
    if (!tree.querySelector("[tabindex='0']")) tree.firstChild.tabIndex = 0;
  }

  store.watch(SELECTION, () => {
    for (const above of store.topic?.path.slice(0, -1) ?? []) if (!isOpen(above)) toggle(above.id);
    draw();
  });
  return tree;
}

function searchThemes(store) {
  const heading = h("h2.eyebrow");
  const list = oneTabStop(h("div"));
  const element = h("section.themes", null, heading, list);
  store.watch(["hits", "subset"], ({ hits, subset }) => {
    element.hidden = !hits?.themes.length;
    const item = (theme, at) =>
      h(
        "button.row",
        {
          title: theme.name,
          "data-key": `theme-${at}`,
          "aria-pressed": String(theme === subset),
          onclick: () => store.choose({ theme: theme === subset ? null : theme.name }),
        },
        h("bdi.name", null, theme.name),
        h("span.count", null, number(theme.rows.length)),
      );
    const themed = hits?.themes.reduce((sum, theme) => sum + theme.rows.length, 0);
    heading.textContent = `Themes in the ${themed < hits?.rows.length ? `best ${number(themed)} ` : ""}hits`;
    redraw(list, hits?.themes.map(item));
  });
  return element;
}

/** The way to the documents that were added to the file since the groups were made. */
function newDocuments(store) {
  const { arrivals } = store;
  if (!arrivals) return null;
  const element = h(
    "button.row",
    { onclick: () => store.choose({ new: store.state.subset === arrivals ? null : 1 }) },
    h("span.name", null, arrivals.name),
    h("span.count", null, number(arrivals.rows.length)),
  );
  store.watch(["subset"], ({ subset }) =>
    element.setAttribute("aria-pressed", String(subset === arrivals)),
  );
  return element;
}

export function sidebar(store) {
  return h(
    "nav.sidebar",
    { "aria-label": "Topics" },
    searchThemes(store),
    newDocuments(store),
    h("h2.eyebrow", null, "Topics"),
    topicTree(store),
  );
}
