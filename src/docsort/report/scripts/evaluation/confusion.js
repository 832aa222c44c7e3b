// The confusion matrix. Rows are true classes and columns predictions; each cell is a button.

import { h, number, percent } from "../common/dom.js";
import { oneTabStop } from "../common/focus.js";

const MOST_CLASSES = 100;

export function confusionView({ names, classes, cells }, choose) {
  const counts = new Map(cells.map(([gold, predicted, count]) => [`${gold} ${predicted}`, count]));
  const errors = names.map(() => 0);
  let worst = 1;
  for (const [gold, predicted, count] of cells.filter(([gold, predicted]) => gold !== predicted)) {
    errors[gold] += count;
    errors[predicted] += count;
    worst = Math.max(worst, count);
  }
  const columns = [...names.keys()]
    .sort((a, b) => errors[b] - errors[a])
    .slice(0, MOST_CLASSES)
    .sort((a, b) => a - b);
  const rows = columns.filter((gold) => classes[gold]?.support);

  function cell(gold, predicted) {
    const count = counts.get(`${gold} ${predicted}`);
    if (!count) return h("td");
    const right = gold === predicted;
    const strength = right ? count / classes[gold].support : Math.sqrt(count / worst);
    const title = `${number(count)} ${names[gold]} ${right ? "sorted correctly" : `taken for ${names[predicted]}`}`;
    return h(
      "td",
      null,
      h(
        `button.${right ? "right" : "wrong"}`,
        {
          title,
          "aria-label": title,
          tabindex: -1,
          "--strength": percent(0.1 + (right ? 0.3 : 0.6) * strength),
          onclick: (event) =>
            choose(
              right ? { label: gold } : { missed: gold, added: predicted },
              event.currentTarget,
            ),
        },
        count,
      ),
    );
  }

  const heading = (scope, index) =>
    h("th", { scope, title: names[index] }, h("bdi.name", null, names[index]));
  const size = columns.length <= 8 ? "roomy" : columns.length <= 26 ? "snug" : "tight";
  const table = h(
    `table.matrix.${size}`,
    null,
    h(
      "thead",
      null,
      h(
        "tr",
        null,
        h("td.corner", null, h("div", null, "predicted →"), h("div", null, "true class ↓")),
        columns.map((predicted) => heading("col", predicted)),
      ),
    ),
    h(
      "tbody",
      null,
      rows.map((gold) =>
        h(
          "tr",
          null,
          heading("row", gold),
          columns.map((predicted) => cell(gold, predicted)),
        ),
      ),
    ),
  );
  return [
    h(
      "p.muted",
      null,
      "Choose a red cell to read those mistakes.",
      names.length > MOST_CLASSES && ` Only the ${MOST_CLASSES} most confused classes are drawn.`,
    ),
    h("div.table-frame.scrolls", null, oneTabStop(table)),
  ];
}
