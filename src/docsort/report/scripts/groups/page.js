// The page for a clustering, as a report or live.

import { counted, h, icon } from "../common/dom.js";
import { pageHeader, tabbed } from "../common/shell.js";
import { DocumentMap } from "../map/map.js";
import { Corpus } from "./corpus.js";
import { dendrogramView } from "./dendrogram.js";
import { editControls, undoEdit } from "./edits.js";
import { documentList } from "./list.js";
import { groupsView, qualityView } from "./overview.js";
import { documentReader } from "./reader.js";
import { reviewView } from "./review.js";
import { fileSource, liveSource } from "./sources.js";
import { Store } from "./store.js";
import { sidebar } from "./tree.js";

function searchBox(store) {
  const label = store.corpus.live ? "Search the documents" : "Filter the documents";
  let timer;
  const input = h("input", {
    type: "search",
    dir: "auto",
    maxlength: 500,
    placeholder: label,
    "aria-label": label,
    oninput() {
      clearTimeout(timer);
      timer = setTimeout(() => run({ topic: null }), 140);
    },
  });
  async function run(changes) {
    const query = input.value.trim();
    const hits = query ? { query, ...(await store.source.search(query)) } : null;
    if (query === input.value.trim())
      store.update({ hits, subset: null, document: null, ...changes });
  }
  store.search = (query) => {
    input.value = query;
    return run();
  };
  return h("label.search", null, icon("search"), input, h("kbd", null, "/"));
}

function shortcuts(store, event) {
  if (document.querySelector("dialog")) return;
  const typing = event.target.matches("input[type=search]");
  const { document: open, subset, hits } = store.state;
  if (event.key === "Escape" && !typing) {
    if (open !== null) store.go({ document: null });
    else if (subset) store.update({ subset: null });
    else if (hits) store.search("");
    else store.openTopic(null);
  } else if (event.key === "/" && !typing) {
    event.preventDefault();
    document.querySelector(".search input").select();
  } else if (event.key === "z" && (event.ctrlKey || event.metaKey) && !typing) {
    undoEdit(store);
  }
}

export function groupsPage(data) {
  const corpus = new Corpus(data);
  const store = new Store(corpus, corpus.live ? liveSource : fileSource(corpus.documents));
  const views = {
    ...(corpus.map && { Map: new DocumentMap(store).element }),
    Groups: groupsView(store),
    ...(corpus.dendrogram.length > 1 && { Dendrogram: dendrogramView(store) }),
    Quality: qualityView(store),
    ...(corpus.live && { Review: reviewView(store) }),
  };
  const stage = tabbed(views, (view) => store.update({ view }));
  store.update({ view: Object.keys(views)[0] });
  store.watch(["view"], ({ view }) => stage.show(view));

  const facts = h("p.muted");
  store.watch(["revision"], () => {
    facts.textContent = [
      counted(corpus.size, "document"),
      counted(corpus.groups.length, "group"),
      ...corpus.facts,
    ].join(" · ");
  });
  addEventListener("keydown", (event) => shortcuts(store, event));
  const list = documentList(store);
  return [
    pageHeader(corpus.title, facts, searchBox(store), corpus.live && editControls(store)),
    h(
      "main.browser",
      null,
      sidebar(store),
      h("section.panel", { "aria-label": "Documents" }, list, documentReader(store, list)),
      stage.element,
    ),
  ];
}
