// The page for an evaluation: what is confused, how each class scores, and why each mistake was made.

import { onAddressChange, readAddress, writeAddress } from "../common/address.js";
import { counted, h, icon, number, redraw } from "../common/dom.js";
import { figureTiles, noticeList, pagedList, pageHeader, tabbed } from "../common/shell.js";
import { mistakeCard } from "./cards.js";
import { choiceFrom, countOf, describe, errorsChosen, isEverything } from "./choice.js";
import { classTable } from "./classes.js";
import { commonestView } from "./commonest.js";
import { confusionView } from "./confusion.js";

function listHeader(choice, held, data, choose) {
  const total = countOf(choice, data);
  const scores = data.classes[choice.label];
  const summary = [
    counted(total, "document"),
    scores && ` (missed in ${number(scores.missed)}, wrongly given to ${number(scores.added)})`,
    held < total && `, ${number(held)} in this report`,
    ", most confident first",
  ];
  return h(
    "header.about",
    null,
    !isEverything(choice) &&
      h("p", null, h("button.link", { onclick: () => choose({}) }, icon("back"), "All mistakes")),
    h("h2", null, h("span", null, describe(choice, data))),
    h("p.muted", null, total ? summary : "None."),
    isEverything(choice) && noticeList(data.sampling),
  );
}

export function evaluationPage(data) {
  const list = h("div.list.scrolls");
  let view;
  let choice;

  function showView(name) {
    view = Object.hasOwn(views, name) ? name : "Overview";
    stage.show(view);
  }

  function showMistakes(chosen, control) {
    choice = chosen;
    stage.element.querySelector(".chosen")?.classList.remove("chosen");
    control?.classList.add("chosen");
    const mistakes = data.mistakes.filter((mistake) => errorsChosen(mistake, chosen));
    const card = (mistake) => mistakeCard(mistake, errorsChosen(mistake, chosen), data);
    const cards = pagedList(mistakes, (some) => some.map(card));
    redraw(list, listHeader(choice, mistakes.length, data, choose), cards.element);
    list.scrollTop = 0;
  }

  const remember = () => writeAddress({ view: view === "Overview" ? null : view, ...choice });

  function followAddress() {
    const fields = readAddress();
    showView(fields.view);
    showMistakes(choiceFrom(fields, data));
  }

  function choose(chosen, control) {
    showMistakes(chosen, control);
    remember();
    // On a phone the list is below the sheet.
    if (!isEverything(choice)) list.firstChild.scrollIntoView({ block: "start" });
  }

  const sheet = (...content) => h("div.sheet.scrolls", null, content);
  const views = {
    Overview: sheet(
      figureTiles(data.figures),
      noticeList(data.notices),
      commonestView(data, choose),
    ),
    ...(data.cells && { "Confusion matrix": sheet(confusionView(data, choose)) }),
    Classes: sheet(classTable(data, choose)),
  };
  const stage = tabbed(views, (name) => {
    showView(name);
    remember();
  });
  followAddress();
  onAddressChange(followAddress);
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
