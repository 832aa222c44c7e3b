// What the user is looking at. It all follows from the address, and views watch the parts they draw.

import { filterAt } from "../breakdowns/filter.js";
import { onAddressChange, readAddress, writeAddress } from "../common/address.js";
import { sum } from "../common/dom.js";
import { patternFor } from "../common/matching.js";
import { toastFailure } from "../common/messages.js";
import { rowsInArea } from "../map/area.js";

/** The parts of the state that decide `Store.rows`. */
export const SELECTION = ["topic", "hits", "subset", "filter", "revision"];

export class Store extends EventTarget {
  /** The address's fields: view, topic, search, theme, area, new, order, document, those of the
   * filter, and any of a view's. */
  place = readAddress();
  /** Those fields as strings, but for the ones below, which are checked and looked up. */
  state = {
    topic: null, // id of the chosen topic
    hits: null, // {query, rows, themes, pattern, ...} of the current search
    subset: null, // {name, rows}: a theme of the hits, an area of the map, or the new documents
    filter: null, // {parts, rows}: the values and periods that documents must have
    document: null, // row of the open document
  };
  watchers = [];
  picked = new Set(); // documents ticked for moving

  constructor(corpus, source) {
    super();
    Object.assign(this, { corpus, source });
    const rows = [...corpus.arrived];
    this.arrivals = rows.length ? { name: "New documents", rows } : null;
    onAddressChange(() => {
      this.place = readAddress();
      this.refresh();
    });
  }

  /** Call `draw` now, and whenever one of the named parts of the state changes. */
  watch(parts, draw) {
    this.watchers.push({ parts, draw });
    draw(this.state);
  }

  /** Change fields of the address, and show the result. Unless `replace`, Back undoes it. */
  go(changes, options) {
    this.place = { ...this.place, ...changes };
    writeAddress(this.place, options);
    return this.refresh();
  }

  /** Go to another list of documents, which a narrow window then brings into view. */
  async choose(changes) {
    await this.go({ topic: null, theme: null, area: null, new: null, document: null, ...changes });
    this.dispatchEvent(new Event("choose"));
  }

  openTopic(topic) {
    return this.choose({ topic });
  }

  openDocument(row) {
    return this.go({ document: row === null ? null : row + 1 });
  }

  search(search, options) {
    return this.go({ search, theme: null, document: null }, options);
  }

  /** Bring the state into line with the address and the corpus. */
  async refresh() {
    const { place } = this;
    const query = place.search?.trim();
    let hits = query ? this.state.hits : null;
    let failed = null;
    if (query && hits?.query !== query) {
      try {
        const found = await this.source.search(query);
        hits = { ...found, query, pattern: patternFor(found.forms) };
      } catch (error) {
        failed = error;
      }
      if (place !== this.place) return;
    }
    this.searchFailure?.remove();
    if (failed)
      this.searchFailure = toastFailure(`The search failed. ${failed.message}`, () =>
        this.refresh(),
      );
    this.show(this.resolve(place, hits));
  }

  /** An old bookmark may name what is no longer there, which then counts as not chosen. */
  resolve(place, hits) {
    const { corpus } = this;
    const topic = parseInt(place.topic, 10);
    const row = parseInt(place.document, 10) - 1;
    const theme = hits?.themes.find(({ name }) => name === place.theme);
    return {
      ...place,
      topic: corpus.topics.has(topic) ? topic : null,
      hits,
      subset: theme ?? this.areaNamed(place.area) ?? (place.new ? this.arrivals : null),
      filter: filterAt(place, corpus, this.state.filter),
      document: row in corpus.homes ? row : null,
      revision: corpus.revision,
    };
  }

  areaNamed(area) {
    if (!area || !this.corpus.map) return null;
    if (area === this.state.subset?.area) return this.state.subset;
    return { name: "Selected on the map", area, rows: rowsInArea(area, this.corpus.xy) };
  }

  show(state) {
    const before = this.state;
    this.state = state;
    for (const { parts, draw } of this.watchers) {
      if (parts.some((part) => (state[part] ?? null) !== (before[part] ?? null))) draw(state);
    }
  }

  get topic() {
    return this.corpus.topics.get(this.state.topic);
  }

  /** Those of `rows` that pass the search, the subset, the filter and the topic. */
  narrow(rows) {
    const { hits, subset, filter } = this.state;
    const lists = [hits?.rows, subset?.rows, filter?.rows, this.topic?.members].filter(Boolean);
    const masks = lists.map((list) => this.corpus.mask(list));
    return rows.filter((row) => masks.every((mask) => mask[row]));
  }

  /** The documents that the list holds, most typical first. */
  get rows() {
    return this.narrow(this.topic?.members ?? this.corpus.order);
  }

  /** A function from a topic, or null for all, to its documents that pass the search and filter. */
  get counter() {
    const { corpus } = this;
    const { hits, filter } = this.state;
    if (!hits && !filter) return (topic) => (topic ?? corpus).size;
    if (!hits && filter.parts.length === 1) {
      // The breakdown also counts the documents that a large report leaves out.
      const [{ column, first, last }] = filter.parts;
      return (topic) => sum(corpus.countsOf(column, topic).slice(first, last + 1));
    }
    const masks = [hits, filter].filter(Boolean).map(({ rows }) => corpus.mask(rows));
    const passes = (row) => masks.every((mask) => mask[row]);
    return (topic) => (topic?.members ?? corpus.order).filter(passes).length;
  }

  get pattern() {
    return this.state.hits?.pattern ?? null;
  }
}
