// The explorer's edits. The server saves each one, then answers with the topics as they now stand.

import { button, counted, h } from "../common/dom.js";
import { toast } from "../common/messages.js";
import { NO_GROUP } from "./corpus.js";
import { askFor, askForGroup, showDialog } from "./dialogs.js";
import { ask, download } from "./sources.js";
import { adopt, attempt, attemptAfterEdits, inTurn } from "./sync.js";

/** Make an edit. `saved` is called once it is on disk, which may be at a second try. */
export function edit(store, action, details, saved) {
  const { corpus } = store;
  return inTurn(async () => {
    const { last_edit, last_undone } = corpus;
    if ((action === "undo" && !last_edit) || (action === "redo" && !last_undone)) return;
    const state = await attempt(store, (revision) => ask(action, { ...details, revision }), {
      busy: "Saving…",
      failed: "Not saved.",
      retry: () => edit(store, action, details, saved),
    });
    if (!state) return;
    for (const row of details.rows ?? []) store.picked.delete(row);
    await adopt(store, state);
    toast(action === "undo" ? `Undone: ${last_edit}` : `Saved: ${state.last_edit}`);
    saved?.();
  });
}

export const undoEdit = (store) => edit(store, "undo", {});
export const redoEdit = (store) => edit(store, "redo", {});

async function renameTopic(store, topic) {
  const name = await askFor("Rename", "Name", { value: topic.name, maxlength: 200 }, "Rename");
  if (name) await edit(store, "rename", { topic: topic.id, name });
}

async function mergeGroup(store, group) {
  const others = store.corpus.groups.filter((other) => other.id !== group.id);
  const chosen = await askForGroup(`Merge “${group.name}” into`, others);
  if (!chosen) return;
  const follow = () => store.go({ topic: chosen.group }, { replace: true });
  await edit(store, "merge", { group: group.id, into: chosen.group }, follow);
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

/** Download what the server makes of the groups that the page shows. */
export function saveFile(store, path, name) {
  return attemptAfterEdits(store, (revision) => download(path, { revision }, name), {
    busy: "Writing…",
    failed: "Not downloaded.",
    retry: () => saveFile(store, path, name),
  });
}

const TABLE = "Every row and column of the input, with its group as it stands now.";
const MODEL = "These groups and your corrections, for docsort predict, update and serve.";
const REPORT = "This page as one file to keep or send. It holds the documents’ text.";
const SUMMARY = "Each group’s size, terms and quotes, with the breakdowns.";
const CHART = "One picture of the groups, their breakdowns and the main findings.";
// By how the file's name ends: its name in the menu, what it holds, and where the server makes it.
const EXPORTS = {
  csv: ["CSV", TABLE, "export/csv"],
  xlsx: ["Excel workbook", TABLE, "export/xlsx"],
  jsonl: ["JSON Lines", TABLE, "export/jsonl"],
  parquet: ["Parquet", TABLE, "export/parquet"],
  "summary.xlsx": ["Summary workbook", SUMMARY, "summary/xlsx"],
  "summary.csv": ["Summary as CSV", SUMMARY, "summary/csv"],
  svg: ["Chart as SVG", CHART, "chart/svg"],
  png: ["Chart as PNG", CHART, "chart/png"],
  model: ["Clustering model", MODEL, "clustering"],
  html: ["Report", REPORT, "report"],
};

async function exportGroups(store) {
  const options = Object.entries(EXPORTS).map(([value, [name]]) => h("option", { value }, name));
  const about = h("p.muted", null, TABLE);
  const onchange = () => about.replaceChildren(EXPORTS[menu.value][1]);
  const menu = h("select.field", { onchange }, options);
  if (await showDialog("Export the groups", [h("label", null, "Format", menu), about], "Download"))
    await saveFile(store, EXPORTS[menu.value][2], `${store.corpus.stem}-groups.${menu.value}`);
}

/** The edits that act on a whole topic. */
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
  const redo = button("Redo", () => redoEdit(store));
  store.watch(["revision"], () => {
    const { last_edit, last_undone } = store.corpus;
    Object.assign(undo, { disabled: !last_edit, title: last_edit ?? "Nothing to undo" });
    Object.assign(redo, { disabled: !last_undone, title: last_undone ?? "Nothing to redo" });
  });
  return [undo, redo, button("Export…", () => exportGroups(store))];
}
