// Every group against a column: a cell for each value, or a small series over time.

import { clamp, h, number, percent } from "../common/dom.js";
import { oneTabStop } from "../common/focus.js";
import { swatch } from "../groups/corpus.js";
import { fraction, timeAxis } from "./bars.js";
import { filterFields, isChosen, noFilter, valuesNamed } from "./filter.js";
import { runOf } from "./findings.js";

const MOST_VALUES = 30;
const MOST_CELLS = 12_000; // More would make the page slow.
const DARKEST_LIFT = 2.5;
const [FEW, SLIGHT] = [5, 0.01]; // Fewer documents, or a smaller share, get no colour.

const isOfMean = ({ kind }) => kind === "higher" || kind === "lower";
const rounded = (share) => (share > 0 && share < 0.005 ? "<1%" : percent(share));
const decimal = (value) =>
  value?.toLocaleString(
    "en",
    Math.abs(value) < 100
      ? { minimumSignificantDigits: 3, maximumSignificantDigits: 3 }
      : { maximumFractionDigits: 0 },
  ) ?? "";

/** What a row needs of one group: its counts and shares, and a button for each. */
function figuresOf(store, column, group) {
  const { corpus } = store;
  const counts = corpus.countsOf(column, group);
  const shares = counts.map((count, at) => count / (column.totals[at] || 1));
  const lifts = shares.map((share) => (share * corpus.size) / (group.size || 1));
  const findings = corpus.breakdownOf(column).findings.filter((one) => one.cluster === group.id);
  const runs = findings.filter((one) => !isOfMean(one)).map((finding) => runOf(column, finding));
  const cell = (selector, at, attributes, text) =>
    h(
      selector + (runs.some(([first, last]) => at >= first && at <= last) ? ".marked" : ""),
      {
        title:
          `${valuesNamed(column, at)}. ${number(counts[at])} of ${number(column.totals[at])} ` +
          `documents (${percent(shares[at], 1)}), lift ${lifts[at].toFixed(2)}`,
        "data-key": `cell-${group.id}-${at}`,
        "aria-pressed": String(group === store.topic && isChosen(store, column, at)),
        onclick: () =>
          store.choose({
            ...noFilter(corpus),
            ...filterFields(column, at),
            topic: group.id,
            search: null,
          }),
        ...attributes,
      },
      text,
    );
  return { counts, shares, lifts, findings, cell };
}

function valueCells(store, column, group) {
  const { counts, shares, lifts, findings, cell } = figuresOf(store, column, group);
  const shown = {
    count: (at) => number(counts[at]),
    lift: (at) => `${lifts[at].toFixed(1)}×`,
    share: (at) => rounded(shares[at]),
    "of group": (at) => rounded(counts[at] / (group.size || 1)),
  }[measureOf(store)];
  const depth = (at) =>
    percent(
      counts[at] < FEW || shares[at] < SLIGHT
        ? 0
        : 0.5 * clamp((lifts[at] - 1) / (DARKEST_LIFT - 1), 0, 1),
    );
  const mean = store.corpus.breakdownOf(column).means[group.id];
  return [
    column.kind === "number" &&
      h(
        "td.mean",
        null,
        h(findings.some(isOfMean) ? "div.cell.marked" : "div.cell", null, decimal(mean)),
      ),
    valuesShown(column).map((at) =>
      h("td", null, cell("button.cell", at, { "--depth": depth(at) }, shown(at))),
    ),
  ];
}

function timeCells(store, column, group) {
  const { counts, shares, findings, cell } = figuresOf(store, column, group);
  const byCount = measureOf(store) === "count";
  const drawn = shares.map((share, at) => (column.is_thin[at] ? 0 : share));
  const heights = (byCount ? counts : drawn).slice(0, column.n_known);
  const most = Math.max(...heights);
  const bar = (height, at) => cell("button.period", at, { "--share": fraction(height, most) });
  return [
    h("td.wide", null, h("div.series", { "--colour": group.colour }, heights.map(bar))),
    h("td.count", null, byCount ? number(most) : rounded(most)),
    h("td.trend", null, findings[0]?.kind),
  ];
}

/** The commonest values, and always the documents that have none. */
const valuesShown = ({ labels, n_known }) =>
  [...labels.keys()].filter((at) => at < MOST_VALUES || at >= n_known);

export const MEASURES = ["share", "of group", "count", "lift"];
export const measureOf = ({ state }) => MEASURES.find((name) => name === state.measure) ?? "share";

export function groupsTable(store, column) {
  const { corpus } = store;
  const heading = (text, below) =>
    h("th", { scope: "col", title: text }, h("bdi", null, text), h("span.count", null, below));
  const values = valuesShown(column);
  const headings = column.period
    ? [h("th", { scope: "col" }, timeAxis(column)), heading("max"), h("td")]
    : [
        column.kind === "number" && heading("mean", decimal(column.mean)),
        values.map((at) => heading(column.labels[at], number(column.totals[at]))),
      ];
  const all = [...corpus.groups, ...corpus.roots.filter(({ kind }) => kind === "rest")];
  const groups = all.slice(0, MOST_CELLS / (column.period ? column.n_known : values.length));
  const row = (group) =>
    h(
      "tr",
      null,
      h(
        "th",
        { scope: "row" },
        h(
          "button.row",
          {
            title: group.name,
            "data-key": `group-${group.id}`,
            "aria-pressed": String(group === store.topic),
            onclick: () => store.openTopic(group === store.topic ? null : group.id),
          },
          swatch(group),
          h("bdi.name", null, group.name),
        ),
      ),
      (column.period ? timeCells : valueCells)(store, column, group),
    );
  const isPartial =
    groups.length < all.length || (!column.period && values.length < column.labels.length);
  const table = h(
    "table.crosstab",
    null,
    h("thead", null, h("tr", null, h("td"), headings)),
    h("tbody", null, groups.map(row)),
  );
  return [
    oneTabStop(table),
    isPartial && h("p.muted", null, "Only the largest are shown. The summary has them all."),
  ];
}
