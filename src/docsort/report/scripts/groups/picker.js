// Ticking documents to move them. Ticks last through searches, orders and topics.

import { button, h, number } from "../common/dom.js";
import { moveDocuments } from "./edits.js";

/** Tick boxes for a list of documents, and the controls that move the ticked ones. */
export function documentPicker(store, rows) {
  const { picked } = store;
  const boxes = new Map();
  const move = button("", () => moveDocuments(store, [...picked]));
  const clear = h("button.link", { onclick: () => pick([...picked], false) }, "Clear");
  const all = h("input", { type: "checkbox", onchange: () => pick(rows, all.checked) });
  function pick(some, wanted) {
    for (const row of some) wanted ? picked.add(row) : picked.delete(row);
    for (const [row, box] of boxes) box.checked = picked.has(row);
    const listed = rows.filter((row) => picked.has(row)).length;
    all.checked = listed > 0 && listed === rows.length;
    all.indeterminate = listed > 0 && !all.checked;
    for (const control of [move, clear]) control.hidden = !picked.size;
    move.textContent = `Move ${number(picked.size)}…`;
    move.title = listed < picked.size ? `${number(picked.size - listed)} not in this list` : "";
  }
  pick([]);
  const label = h("label.inline", { title: "Select all" }, all, h("span", null, "Select all"));
  return {
    controls: h("span.picker", null, label, move, clear),
    box(row) {
      const box = h("input", {
        type: "checkbox",
        "aria-label": "Select this document",
        checked: picked.has(row),
        onchange: () => pick([row], box.checked),
      });
      boxes.set(row, box);
      return box;
    },
  };
}
