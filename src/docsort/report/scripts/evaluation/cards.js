// One mistake: the document, the labels missed and added, and what spoke for each.

import { counted, h, percent, redraw } from "../common/dom.js";
import { highlighted, passage } from "../common/highlight.js";
import { fold, patternFor } from "../common/matching.js";

const PASSAGE_LENGTH = 420;

/** `chosen` holds the errors that the list is about. They alone are explained and marked. */
export function mistakeCard(mistake, chosen, data) {
  const [missed, added] = [mistake.missed, mistake.added].map((errors) =>
    // With one label a document, the two errors are sides of one decision.
    errors.filter((error) => !data.multilabel || chosen.includes(error)),
  );
  const helping = termsOf(missed, "for");
  const misleading = [...termsOf(added, "for"), ...termsOf(missed, "against")];
  const pattern = patternFor([...helping, ...misleading]);
  const misleads = patternFor(misleading);
  const marked = (text) =>
    highlighted(text, pattern).map((part) => {
      const word = fold(part.textContent ?? "");
      const misled = misleads && word.match(misleads)?.[0] === word;
      part.classList?.add(misled ? "wrong" : "right");
      return part;
    });

  const start = passage(mistake.text, pattern, PASSAGE_LENGTH);
  const text = h(
    "p.text",
    { dir: "auto" },
    marked(start),
    !mistake.text.endsWith(start.slice(-40)) && "…",
  );
  const hint =
    (start !== mistake.text || mistake.omitted > 0) &&
    h("button.link", { tabindex: -1 }, "Read on");
  function unfold() {
    if (!hint || hint.hidden) return;
    const rest = mistake.omitted && ` … and ${counted(mistake.omitted, "more character")}`;
    redraw(text, marked(mistake.text), rest ? h("span.muted", null, rest) : null);
    text.classList.add("whole");
    card.focus({ preventScroll: true });
    hint.hidden = true;
  }
  if (hint) hint.addEventListener("click", unfold);

  const card = h(
    "li.card.mistake",
    { tabindex: -1, onkeydown: (event) => event.key === "Enter" && unfold() },
    verdictLine(mistake, data),
    mistake.title && h("strong", { dir: "auto" }, marked(mistake.title)),
    text,
    hint,
    added.map((error) => reasonLines(error, "wrong", data)),
    missed.map((error) => reasonLines(error, "right", data)),
  );
  return card;
}

const termsOf = (errors, side) =>
  errors
    .flatMap((error) => error[side] ?? [])
    .filter(({ kind }) => kind === "term")
    .map(({ text }) => text.replaceAll("↵", ""));

function verdictLine(mistake, { names, classes, multilabel }) {
  const tags = (tone, labels) => labels.map((at) => h(`bdi.name.verdict.${tone}`, null, names[at]));
  const part = (word, tone, labels) =>
    labels.length > 0 && [h("span", null, word), tags(tone, labels)];
  const missed = mistake.missed.map(({ label }) => label);
  const added = mistake.added.map(({ label }) => label).filter((at) => classes[at]);
  const unsorted = added.length < mistake.added.length;
  return h(
    "p.meta",
    null,
    multilabel
      ? [part("missed", "right", missed), part("added", "wrong", added)]
      : [tags("right", missed), part("taken for", "wrong", added)],
    part("got right", "kept", mistake.right),
    h("span", null, unsorted ? "left unsorted" : `${percent(mistake.confidence)} sure`),
    h("bdi.id", null, mistake.id ?? `#${mistake.number}`),
  );
}

function reasonLines(error, tone, { names }) {
  const name = () => h("bdi", null, names[error.label]);
  const line = (caption, reasons = [], tone = "") =>
    h(
      "p.chips",
      null,
      h("span.muted", null, caption),
      reasons.map(({ kind, text, weight }) =>
        h(`span.chip.${kind}.${tone}`, { dir: "auto", title: `${kind}, weight ${weight}` }, text),
      ),
    );
  if (error.unseen) return line(["The model was never taught ", name(), "."]);
  if (!error.for) return null;
  return [
    error.for.length
      ? line(["For ", name()], error.for, tone)
      : line(["Nothing in the text favoured ", name(), "."]),
    error.against?.length > 0 && line(["Against ", name()], error.against, "wrong"),
  ];
}
