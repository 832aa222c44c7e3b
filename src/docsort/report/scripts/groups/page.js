// The page for a clustering, as a report or live.

import { noFilter } from "../breakdowns/filter.js";
import { findingsView } from "../breakdowns/findings.js";
import { breakdownsView } from "../breakdowns/view.js";
import { counted, h, icon } from "../common/dom.js";
import { pageHeader, tabbed } from "../common/shell.js";
import { DocumentMap } from "../map/map.js";
import { Corpus } from "./corpus.js";
import { dendrogramView } from "./dendrogram.js";
import { editControls, redoEdit, undoEdit } from "./edits.js";
import { documentList } from "./list.js";
import { groupsView, qualityView } from "./overview.js";
import { documentReader } from "./reader.js";
import { reviewView } from "./review.js";
import { fileSource, liveSource } from "./sources.js";
import { Store } from "./store.js";
import { catchUp, inTurn } from "./sync.js";
import { sidebar } from "./tree.js";

const NARROW = matchMedia("(max-width: 740px)"); // As in the styles.

function searchBox(store) {
  const label = store.corpus.live ? "Search the documents" : "Filter the documents";
  let timer = null;
  let typedPlace; // Where the last keystroke led. Typing on from there adds no step for Back.
  const input = h("input", {
    type: "search",
    dir: "auto",
    maxlength: 500,
    placeholder: label,
    "aria-label": label,
    oninput() {
      clearTimeout(timer);
      timer = setTimeout(run, 140);
    },
    onkeydown: (event) => event.key === "Enter" && store.dispatchEvent(new Event("choose")),
  });
  function run() {
    timer = null;
    const query = input.value.trim();
    if (query === (store.place.search ?? "")) return;
    store.search(query, { replace: Boolean(query) && store.place === typedPlace });
    typedPlace = query && store.place;
  }
  store.watch(["search"], ({ search }) => {
    if (timer === null && input.value.trim() !== search) input.value = search ?? "";
  });
  return h("label.search", null, icon("search"), input, h("kbd", null, "/"));
}

function shortcuts(store, event) {
  if (document.querySelector("dialog") || event.target.matches("input[type=search]")) return;
  const { document: open, subset, hits, filter } = store.state;
  const command = (event.ctrlKey || event.metaKey) && event.key.toLowerCase();
  if (event.key === "Escape") {
    if (open !== null) store.openDocument(null);
    else if (subset) store.go({ theme: null, area: null, new: null });
    else if (hits) store.search("");
    else if (filter) store.go(noFilter(store.corpus));
    else store.go({ topic: null });
  } else if (event.key === "/") {
    event.preventDefault();
    document.querySelector(".search input").select();
  } else if (store.corpus.live && (command === "z" || command === "y")) {
    event.preventDefault();
    // One step a press, so that a held key cannot run through every edit.
    if (!event.repeat) (command === "y" || event.shiftKey ? redoEdit : undoEdit)(store);
  }
}

/** On coming back to this tab, show what another has saved meanwhile. */
function followOtherTabs(store) {
  addEventListener("focus", () => {
    // An open dialog is about the groups as they were. A failure shows at the next request.
    if (!document.querySelector("dialog")) inTurn(() => catchUp(store).catch(() => null));
  });
}

export async function groupsPage(data) {
  const corpus = new Corpus(data);
  const store = new Store(corpus, corpus.live ? liveSource : fileSource(corpus));
  await store.refresh();
  const views = {
    ...(corpus.map && { Map: new DocumentMap(store).element }),
    ...(corpus.columns.length > 0 && {
      Findings: findingsView(store),
      Breakdowns: breakdownsView(store),
    }),
    Groups: groupsView(store),
    ...(corpus.dendrogram.length > 1 && { Dendrogram: dendrogramView(store) }),
    Quality: qualityView(store),
    ...(corpus.live && { Review: reviewView(store) }),
  };
  const stage = tabbed(views, (view) => store.go({ view }));
  store.watch(["view"], ({ view }) =>
    stage.show(Object.hasOwn(views, view) ? view : Object.keys(views)[0]),
  );

  const facts = h("p.muted");
  store.watch(["revision"], () => {
    facts.textContent = [
      counted(corpus.size, "document"),
      counted(corpus.groups.length, "group"),
      ...corpus.facts,
    ].join(" · ");
  });
  addEventListener("keydown", (event) => shortcuts(store, event));
  if (corpus.live) followOtherTabs(store);
  const list = documentList(store);
  const panel = h(
    "section.panel",
    { "aria-label": "Documents" },
    list,
    documentReader(store, list),
  );
  store.addEventListener("choose", () => NARROW.matches && panel.scrollIntoView());
  return [
    pageHeader(corpus.title, facts, searchBox(store), corpus.live && editControls(store)),
    h("main.browser", null, sidebar(store), panel, stage.element),
  ];
}
