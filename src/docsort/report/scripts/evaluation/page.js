// The page for an evaluation: how well each class is sorted, and the mistakes with their reasons.

import { counted, h, icon, number, percent, redraw } from "../common/dom.js";
import { highlighted, passage, patternFor } from "../common/highlight.js";
import { figureTiles, meter, noticeList, pagedList, pageHeader, tabbed } from "../common/shell.js";
import { confusionView } from "./confusion.js";

function mistakeCard(mistake, names) {
  const reasons = mistake.reasons.map(({ kind, text, weight }) =>
    h(
      `span.chip.${kind}`,
      { dir: "auto", title: `${kind}, weight ${weight.toPrecision(2)}` },
      text,
    ),
  );
  const terms = mistake.reasons
    .filter(({ kind }) => kind === "term")
    .map(({ text }) => text.replaceAll("↵", ""));
  const pattern = patternFor(terms, { whole: true });
  const text = h(
    "p.text",
    { dir: "auto" },
    highlighted(passage(mistake.text, pattern, 420), pattern),
  );
  const listed = (classes) => classes.map((index) => names[index]).join(", ") || "no class";
  function unfold(event) {
    const rest =
      mistake.omitted &&
      h("span.muted", null, ` … and ${counted(mistake.omitted, "more character")}`);
    redraw(text, highlighted(mistake.text, pattern), rest || null);
    text.classList.add("whole");
    event.currentTarget.remove();
  }
  return h(
    "li.card.mistake",
    null,
    h(
      "p.meta",
      null,
      h("bdi.name.verdict.right", { title: "True class" }, listed(mistake.gold)),
      "taken for",
      h("bdi.name.verdict.wrong", { title: "Predicted" }, listed(mistake.predicted)),
      h("span", null, `${percent(mistake.confidence)} sure`),
      h("bdi.id", null, mistake.id ?? `#${mistake.number}`),
    ),
    mistake.title && h("strong", { dir: "auto" }, highlighted(mistake.title, pattern)),
    text,
    text.textContent !== mistake.text && h("button.link", { onclick: unfold }, "Read on"),
    reasons.length > 0 && h("p.chips", null, h("span.muted", null, "Because of"), reasons),
  );
}

function classTable({ names, classes }, choose) {
  const score = (value) => h("td", null, percent(value, 1), meter(value, "var(--accent)"));
  const row = (index) =>
    h(
      "tr",
      null,
      h(
        "th",
        { scope: "row" },
        h("button.link", { onclick: () => choose({ gold: index }) }, h("bdi", null, names[index])),
      ),
      h("td", null, number(classes[index].support)),
      ["precision", "recall", "f1"].map((name) => score(classes[index][name])),
    );
  const headings = ["Class, weakest first", "Documents", "Precision", "Recall", "F1"];
  return h(
    "table.scores",
    null,
    h(
      "thead",
      null,
      h(
        "tr",
        null,
        headings.map((name) => h("th", { scope: "col" }, name)),
      ),
    ),
    h("tbody", null, [...classes.keys()].sort((a, b) => classes[a].f1 - classes[b].f1).map(row)),
  );
}

export function evaluationPage(data) {
  const { names, cells } = data;
  const list = h("div.list.scrolls");

  function choose({ gold, predicted }, cell) {
    document.querySelector(".matrix .chosen")?.classList.remove("chosen");
    cell?.classList.add("chosen");
    const fits = (truth, guesses) =>
      (gold === undefined || truth.includes(gold)) &&
      (predicted === undefined || guesses.includes(predicted));
    const mistakes = data.mistakes.filter((mistake) => fits(mistake.gold, mistake.predicted));
    const wrong = cells?.filter(([truth, guess]) => truth !== guess && fits([truth], [guess]));
    const total = wrong?.reduce((sum, [, , count]) => sum + count, 0) ?? mistakes.length;
    const name = (index) => h("bdi", null, names[index]);
    const heading =
      gold === undefined
        ? "All mistakes"
        : predicted === undefined
          ? ["Mistakes on ", name(gold)]
          : [name(gold), " taken for ", name(predicted)];
    const held = mistakes.length < total ? `, ${number(mistakes.length)} in this report` : "";
    redraw(
      list,
      h(
        "header.about",
        null,
        gold !== undefined &&
          h(
            "p",
            null,
            h("button.link", { onclick: () => choose({}) }, icon("back"), "All mistakes"),
          ),
        h("h2", null, h("span", null, heading)),
        h(
          "p.muted",
          null,
          total ? `${counted(total, "document")}${held}, most confident first` : "None.",
        ),
        gold === undefined && noticeList(data.sampling),
      ),
      pagedList(mistakes, (some) => some.map((mistake) => mistakeCard(mistake, names))).element,
    );
    list.scrollTop = 0;
    if (gold !== undefined) list.scrollIntoView({ block: "nearest" });
  }

  const sheet = (content) =>
    h("div.sheet.scrolls", null, figureTiles(data.figures), noticeList(data.notices), content);
  const views = {
    ...(cells && { "Confusion matrix": sheet(confusionView(data, choose)) }),
    Classes: sheet(classTable(data, choose)),
  };
  const stage = tabbed(views, (view) => stage.show(view));
  stage.show(Object.keys(views)[0]);
  choose({});
  return [
    pageHeader(data.title, h("p.muted", null, data.facts.join(" · "))),
    h(
      "main.evaluation",
      null,
      stage.element,
      h("section.panel", { "aria-label": "Mistakes" }, list),
    ),
  ];
}
