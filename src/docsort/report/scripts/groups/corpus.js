// The topics and the documents' places in them. A document is known by its position in `homes`.

import { h } from "../common/dom.js";
import { centreOf } from "../map/geometry.js";
import { Colours } from "./colours.js";

export const NO_GROUP = -1;

export class Corpus {
  constructor(data) {
    Object.assign(this, data);
    this.arrived = new Set(data.new_rows);
    this.colours = new Colours(data.first_new_id);
    const { points = [], grid } = data.map ?? {};
    this.xy = Float32Array.from(points, (value) => (value < 0 ? NaN : value / grid));
    this.setTopics(data);
  }

  /** Take the topics as they stand, at the start or after an edit. */
  setTopics({ topics, homes, breakdowns, revision, versions, last_edit, last_undone, checked }) {
    Object.assign(this, {
      homes,
      breakdowns,
      revision,
      versions,
      last_edit,
      last_undone,
      checked: new Set(checked),
    });
    this.topics = new Map(topics.map((topic) => [topic.id, { ...topic, children: [] }]));
    this.roots = [];
    for (const topic of this.topics.values()) {
      topic.above = this.topics.get(topic.parent);
      (topic.above?.children ?? this.roots).push(topic);
    }
    for (const topic of this.topics.values()) {
      topic.path = [];
      for (let step = topic; step; step = step.above) topic.path.unshift(step);
      topic.group = topic.path.find((step) => step.kind === "group");
      topic.children.sort(largestFirst);
    }
    this.roots.sort(largestFirst);
    this.groups = [...this.topics.values()]
      .filter(({ kind }) => kind === "group")
      .sort(largestFirst);
    this.gatherMembers();
    for (const topic of this.topics.values()) topic.centre = centreOf(this.xy, topic.members);
    this.colours.extend(this.groups);
    for (const topic of this.topics.values()) topic.colour = this.colours.of(topic.group);
  }

  /** List each topic's documents, typical first. Groups that overlap arrive with theirs. */
  gatherMembers() {
    const unlisted = new Set([...this.topics.values()].filter((topic) => !topic.members));
    for (const topic of unlisted) topic.members = [];
    for (const row of this.order) {
      for (const topic of this.homeOf(row).path) if (unlisted.has(topic)) topic.members.push(row);
    }
    for (const topic of unlisted) {
      topic.typical = topic.typical.filter((row) => this.homeOf(row).path.includes(topic));
      topic.members = [...new Set([...topic.typical, ...topic.members])];
    }
  }

  homeOf(row) {
    return this.topics.get(this.homes[row]);
  }

  groupOf(row) {
    const home = this.homeOf(row);
    return home.group ?? home;
  }

  /** The counts and means by topic id, and the findings, of one of `columns`. */
  breakdownOf(column) {
    return this.breakdowns[this.columns.indexOf(column)];
  }

  /** How many of a topic's documents, or of all, have each of a column's values. */
  countsOf(column, topic) {
    if (!topic) return column.totals;
    return this.breakdownOf(column).counts[topic.id] ?? column.totals.map(() => 0);
  }

  /** One byte a document: 1 for those in `rows`. */
  mask(rows) {
    const mask = new Uint8Array(this.homes.length);
    for (const row of rows) mask[row] = 1;
    return mask;
  }
}

function largestFirst(a, b) {
  return (a.id === NO_GROUP) - (b.id === NO_GROUP) || b.size - a.size;
}

export const swatch = (topic) => h(`span.swatch.${topic.kind}`, { "--colour": topic.colour });
