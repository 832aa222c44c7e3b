// What the user is looking at. Views watch the parts of it that they draw.

import { patternFor } from "../common/highlight.js";

export class Store {
  state = {
    view: null, // the tab shown
    topic: null, // id of the chosen topic
    hits: null, // {query, rows, themes, marks} of the current search
    subset: null, // {name, rows}: a theme of the hits, or an area of the map
    document: null, // the open document
    sort: "typical",
    revision: 0,
  };
  watchers = [];
  picked = new Set(); // documents ticked for moving

  constructor(corpus, source) {
    Object.assign(this, { corpus, source });
    addEventListener("popstate", (event) =>
      this.update(event.state ?? { topic: null, document: null }),
    );
  }

  /** Call `draw` now, and whenever one of the named parts of the state changes. */
  watch(parts, draw) {
    this.watchers.push({ parts, draw });
    draw(this.state);
  }

  update(changes) {
    const changed = Object.keys(changes).filter((part) => changes[part] !== this.state[part]);
    Object.assign(this.state, changes);
    for (const { parts, draw } of this.watchers) {
      if (parts.some((part) => changed.includes(part))) draw(this.state);
    }
  }

  /** A move that the browser's Back button undoes, unless the page is framed in a notebook. */
  go(changes) {
    this.update(changes);
    const { topic, document } = this.state;
    if (window === top) history.pushState({ topic, document }, "");
  }

  openTopic(id) {
    this.go({ topic: id, subset: null, document: null });
  }

  get topic() {
    return this.corpus.topics.get(this.state.topic);
  }

  /** The documents that pass the search and lie in the chosen topic, best first. */
  get rows() {
    const found = (this.state.subset ?? this.state.hits)?.rows;
    if (!found) return this.topic?.members ?? this.corpus.order;
    if (!this.topic) return found;
    const inTopic = this.corpus.mask(this.topic.members);
    return found.filter((row) => inTopic[row]);
  }

  get pattern() {
    return patternFor(this.state.hits?.marks ?? []);
  }
}

/** The parts of the state that decide `Store.rows`. */
export const SELECTION = ["topic", "hits", "subset", "revision"];
