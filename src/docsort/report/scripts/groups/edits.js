// The explorer's edits. The server saves each one, then answers with the topics as they now stand.

import { button, counted, h, number } from "../common/dom.js";
import { toast } from "../common/shell.js";
import { NO_GROUP } from "./corpus.js";
import { askFor, askForGroup, showDialog } from "./dialogs.js";
import { ask, download } from "./sources.js";

export async function whileBusy(message, work) {
  const shown = toast(message, { kind: "busy", seconds: 0 });
  try {
    return await work;
  } finally {
    shown.remove();
  }
}

let latestEdit = Promise.resolve();

/** Edits made in quick succession wait their turn, since each must name the last one's revision. */
export function edit(store, action, details) {
  const send = () => sendEdit(store, action, details);
  latestEdit = latestEdit.then(send, send);
  return latestEdit;
}

async function sendEdit(store, action, details) {
  const { corpus } = store;
  const undone = corpus.last_edit;
  const topics = await whileBusy("Saving…", ask(action, { ...details, revision: corpus.revision }));
  corpus.setTopics(topics);
  store.picked.clear();
  store.update({ revision: corpus.revision, topic: store.topic?.id ?? null });
  toast(action === "undo" ? `Undone: ${undone}` : `Saved: ${corpus.last_edit}`);
}

async function renameTopic(store, topic) {
  const name = await askFor("Rename", "Name", { value: topic.name, maxlength: 200 }, "Rename");
  if (name) await edit(store, "rename", { topic: topic.id, name });
}

async function mergeGroup(store, group) {
  const others = store.corpus.groups.filter((other) => other !== group);
  const chosen = await askForGroup(`Merge “${group.name}” into`, others);
  if (!chosen) return;
  await edit(store, "merge", { group: group.id, into: chosen.group });
  store.openTopic(chosen.group);
}

async function splitGroup(store, group) {
  const range = { type: "number", value: 2, min: 2, max: 20 };
  const parts = await askFor(`Split “${group.name}”`, "Number of groups", range, "Split");
  if (parts) await edit(store, "split", { group: group.id, n_clusters: Number(parts) });
}

export async function moveDocuments(store, rows) {
  const title = `Move ${counted(rows.length, "document")} to`;
  const chosen = await askForGroup(title, store.corpus.groups, { allowNew: true });
  if (chosen) await edit(store, "move", { rows, ...chosen });
}

export async function undoEdit(store) {
  if (store.corpus.last_edit) await edit(store, "undo", {});
}

async function exportLabels(store) {
  const formats = { csv: "CSV", xlsx: "Excel workbook", jsonl: "JSON Lines", parquet: "Parquet" };
  const menu = h(
    "select.field",
    null,
    Object.entries(formats).map(([value, name]) => h("option", { value }, name)),
  );
  const about = h(
    "p.muted",
    null,
    "Every row and column of the input, with cluster and cluster_label as they stand now.",
  );
  if (
    !(await showDialog("Export the labels", [about, h("label", null, "Format", menu)], "Download"))
  )
    return;
  await whileBusy(
    "Writing…",
    download(`export/${menu.value}`, `${store.corpus.stem}-groups.${menu.value}`),
  );
}

export function topicActions(store, topic) {
  if (topic.id === NO_GROUP) return null;
  const action = (label, run) => button(label, () => run(store, topic), { "data-key": run.name });
  return h(
    "p.actions",
    null,
    action("Rename", renameTopic),
    topic.kind === "group" && [action("Merge…", mergeGroup), action("Split…", splitGroup)],
  );
}

export function editControls(store) {
  const undo = button("Undo", () => undoEdit(store));
  store.watch(["revision"], () => {
    undo.disabled = !store.corpus.last_edit;
    undo.title = store.corpus.last_edit ?? "Nothing to undo";
  });
  return [undo, button("Export…", () => exportLabels(store))];
}

/** Tick boxes for a list of documents, and the controls that move the ticked ones. */
export function documentPicker(store, rows) {
  const { picked } = store;
  const boxes = new Map();
  const move = button("", () => moveDocuments(store, [...picked]));
  const all = h("input", { type: "checkbox", onchange: () => pick(rows, all.checked) });
  function pick(some, wanted) {
    for (const row of some) wanted ? picked.add(row) : picked.delete(row);
    for (const [row, box] of boxes) box.checked = picked.has(row);
    all.checked = rows.length > 0 && rows.every((row) => picked.has(row));
    move.hidden = !picked.size;
    move.textContent = `Move ${number(picked.size)}…`;
  }
  picked.clear();
  pick([]);
  return {
    controls: h("span.actions", null, h("label.inline", null, all, "Select all"), move),
    box(row) {
      const onchange = (event) => pick([row], event.target.checked);
      boxes.set(
        row,
        h("input", {
          type: "checkbox",
          "aria-label": "Select this document",
          checked: picked.has(row),
          onchange,
        }),
      );
      return boxes.get(row);
    },
  };
}
