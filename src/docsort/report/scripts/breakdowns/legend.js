// Colouring the map by a column.

import { h, redraw } from "../common/dom.js";
import { oneTabStop } from "../common/focus.js";
import { GREY, PALETTE } from "../groups/colours.js";
import { columnKeyed, isChosen, keyOf, titleOf, toggleValue } from "./filter.js";

const MOST_COLOURS = 10; // More cannot be told apart, so rarer values are grey.
// From low to high. It avoids red against green, and shows on light and dark paper.
const RAMP = [
  [217, 72, 30],
  [232, 176, 50],
  [70, 185, 190],
  [60, 84, 214],
];

function ramp(share) {
  const at = Math.min(Math.floor(share * (RAMP.length - 1)), RAMP.length - 2);
  const part = share * (RAMP.length - 1) - at;
  const mixed = RAMP[at].map((low, channel) => low + part * (RAMP[at + 1][channel] - low));
  return `#${mixed.map((value) => Math.round(value).toString(16).padStart(2, "0")).join("")}`;
}

/** A colour for each of a column's values. */
export function coloursOf({ labels, n_ordered, n_known }) {
  return labels.map((_, at) => {
    if (at < n_ordered) return ramp(at / Math.max(n_ordered - 1, 1));
    return !n_ordered && at < Math.min(n_known, MOST_COLOURS) ? PALETTE[at] : GREY;
  });
}

/** The choice of what to colour by, and a key whose entries filter. */
export function mapLegend(store) {
  const { corpus } = store;
  const menu = h(
    "select.plain",
    { onchange: () => store.go({ colour: menu.value }) },
    h("option", { value: "" }, "group"),
    corpus.columns.map((column) => h("option", { value: keyOf(column) }, titleOf(column))),
  );
  const key = oneTabStop(h("div.key"));
  store.watch(["colour", "filter"], ({ colour }) => {
    const column = columnKeyed(corpus, colour);
    menu.value = column ? colour : "";
    const entry = (shade, at) =>
      h(
        "button",
        {
          "data-key": `value-${at}`,
          "aria-pressed": String(isChosen(store, column, at)),
          onclick: (event) => toggleValue(store, column, at, event),
        },
        h("span.swatch", { "--colour": shade }),
        h("bdi.name", null, column.labels[at]),
      );
    redraw(key, column && coloursOf(column).map(entry));
  });
  return h("div.legend", null, h("label.muted", null, "Colour by ", menu), key);
}
