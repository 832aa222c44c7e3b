// Training a classifier on the groups, and settling the documents that it is least sure of.

import { button, h, percent, redraw } from "../common/dom.js";
import { noticeList, pagedList } from "../common/shell.js";
import { edit, moveDocuments, saveFile } from "./edits.js";
import { documentCard, groupTag } from "./list.js";
import { ask } from "./sources.js";
import { attemptAfterEdits } from "./sync.js";

export function reviewView(store) {
  const { corpus } = store;
  const summary = h("div.summary");
  const queue = h("div.queue");
  const element = h("div.sheet.scrolls", null, summary, queue);
  let review = null;
  let isTraining = false;

  async function train() {
    isTraining = true;
    drawSummary();
    const messages = { busy: "Training…", failed: "Not trained.", retry: train };
    const trained = await attemptAfterEdits(
      store,
      (revision) => ask("train", { revision }),
      messages,
    );
    isTraining = false;
    review = trained ?? review;
    drawSummary();
    if (!trained) return;
    const doubts = async (some) => {
      const items = await store.source.excerpts(some.map(({ row }) => row));
      return items.map((item, at) => doubtCard(item, some[at]));
    };
    redraw(
      queue,
      h("h2.eyebrow", null, "Least certain first"),
      pagedList(review.doubts, doubts).element,
    );
  }

  /** Whether a group is still the one that the model learned, and not since split or merged. */
  const wasSeen = (id) => id in corpus.versions && corpus.versions[id] === review.versions[id];

  function doubtCard(item, doubt) {
    const choices = h("div.actions");
    const card = documentCard(store, item, { after: choices, showGroup: false });
    const focusNext = () => card.nextElementSibling?.querySelector(".actions button")?.focus();
    const settle = (group) => edit(store, "move", { rows: [item.row], group: group.id }, focusNext);
    card.addEventListener("refresh", () => {
      const current = corpus.groupOf(item.row);
      const isJudged = wasSeen(doubt.predicted) && (!current.group || wasSeen(current.id));
      const guess = isJudged && corpus.topics.get(doubt.predicted);
      const choice = (verb, group) => button([verb, groupTag(group)], () => settle(group));
      const settled = corpus.checked.has(item.row);
      card.classList.toggle("settled", settled);
      redraw(
        choices,
        settled
          ? ["Settled in", groupTag(current)]
          : [
              current.group && choice("Keep in", current),
              guess && guess !== current && choice("Move to", guess),
              button("Other…", () => moveDocuments(store, [item.row])),
              h(
                "span.muted",
                null,
                guess
                  ? `${percent(doubt.confidence)} sure of ${guess === current ? "this" : "the move"}`
                  : doubt.predicted === null
                    ? "no guess"
                    : "Its groups have changed: train again",
              ),
            ],
      );
    });
    card.dispatchEvent(new Event("refresh"));
    return card;
  }

  function drawSummary() {
    const saveModel = () => saveFile(store, "model", `${corpus.stem}.model`);
    redraw(
      summary,
      h("h2", null, "Teach a classifier these groups"),
      h(
        "p.muted",
        null,
        review
          ? `On documents that it had not seen, it agreed with ${percent(review.agreement, 1)} of the labels.`
          : "It then shows the documents that it is least sure of. Settle those, train again, and download the model to sort new documents.",
      ),
      review &&
        review.revision !== corpus.revision &&
        h("p.muted", null, "Train again to learn from your latest edits."),
      h(
        "p.actions",
        null,
        h(
          "button.button.primary",
          { onclick: train, disabled: isTraining },
          review ? "Train again" : "Train",
        ),
        review && button("Download the model", saveModel),
      ),
      noticeList(review?.notices ?? []),
    );
  }

  store.watch(["revision"], () => {
    drawSummary();
    for (const card of queue.querySelectorAll(".card")) card.dispatchEvent(new Event("refresh"));
  });
  return element;
}
