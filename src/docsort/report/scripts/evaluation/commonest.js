// The commonest confusions, as lists that open their mistakes.

import { button, fill, h, number, percent } from "../common/dom.js";
import { oneTabStop } from "../common/focus.js";
import { countOf, describe } from "./choice.js";

const SHOWN_AT_FIRST = 12;

export function commonestView(data, choose) {
  if (!data.n_mistakes) return h("p.empty", null, "Every document was sorted correctly.");
  const pairs = data.confusions.map(([missed, added, count]) => [{ missed, added }, count]);
  if (!data.multilabel) return ranking("The commonest confusions", pairs, data, choose);
  const singles = [...data.classes.keys()]
    .flatMap((at) => [{ missed: at }, { added: at }])
    .map((choice) => [choice, countOf(choice, data)])
    .filter(([, count]) => count);
  return [
    ranking("The labels most often missed or added", singles, data, choose),
    ranking("One label in place of another", pairs, data, choose),
  ];
}

function ranking(title, entries, data, choose) {
  if (!entries.length) return null;
  entries.sort((a, b) => b[1] - a[1]);
  const item = ([choice, count]) =>
    h(
      "li",
      null,
      h(
        "button",
        {
          tabindex: -1,
          "--share": percent(count / entries[0][1], 1),
          onclick: (event) => choose(choice, event.currentTarget),
        },
        h("span.wording", null, describe(choice, data)),
        " ",
        h("span.count", null, number(count)),
      ),
    );
  const list = h("ul", null, entries.slice(0, SHOWN_AT_FIRST).map(item));
  function showAll(event) {
    fill(list, null, entries.slice(SHOWN_AT_FIRST).map(item));
    list.children[SHOWN_AT_FIRST].firstChild.focus();
    event.currentTarget.remove();
  }
  return h(
    "section.ranking",
    null,
    h("h2.eyebrow", null, title),
    oneTabStop(list),
    entries.length > SHOWN_AT_FIRST && button(`Show all ${number(entries.length)}`, showAll),
  );
}
