// How the groups merge, as a dendrogram whose branches open and close.

import { button, counted, fill, h, icon, number, redraw, svg } from "../common/dom.js";
import { GREY } from "./colours.js";
import { treeKeys } from "./tree.js";

/** Up to about `most` round numbers from `low` to `high`. */
function ticksBetween(low, high, most) {
  const rough = (high - low) / Math.max(most, 1);
  const power = 10 ** Math.floor(Math.log10(rough));
  const step = power * [1, 2, 5, 10].find((factor) => factor * power >= rough);
  const first = Math.ceil(low / step);
  const length = Math.floor(high / step) - first + 1;
  if (!(length > 1)) return [...new Set([low, high])].map((end) => Number(end.toPrecision(3)));
  return Array.from({ length }, (_, at) => Number(((first + at) * step).toPrecision(12)));
}

export function dendrogramView(store) {
  const ROW = 28;
  const { corpus } = store;
  const branches = corpus.dendrogram; // Children come before their parents; the root is last.
  const closed = new Set(branches.filter((branch) => branch.closed));
  const heights = branches
    .filter((branch) => branch.children.length)
    .map((branch) => branch.height);
  const [lowest, highest] = [Math.min(...heights), Math.max(...heights)];
  const chart = h("div.chart");
  const axis = h("div.axis", { role: "img", "aria-label": "The height at which branches join" });
  const xOf = (height, span) => 12 + ((span - 44) * (highest - height)) / (highest - lowest || 1);

  function toggle(branch) {
    if (branch.children.length && !closed.delete(branch)) closed.add(branch);
    draw();
  }

  /** The branches in view, parents first, each with its place. */
  function arrange(span) {
    const placed = [];
    const waiting = [{ index: branches.length - 1, level: 1 }];
    let rows = 0;
    while (waiting.length) {
      const place = waiting.pop();
      const branch = branches[place.index];
      place.branch = branch;
      place.isEnd = !branch.children.length || closed.has(branch);
      place.x = place.isEnd ? span : xOf(branch.height, span);
      if (place.isEnd) place.y = ROW * (rows++ + 0.5);
      place.below = (place.isEnd ? [] : branch.children).map((index) => ({
        index,
        level: place.level + 1,
      }));
      waiting.push(...place.below.toReversed());
      placed.push(place);
    }
    for (const place of placed.toReversed())
      place.y ??= (place.below[0].y + place.below.at(-1).y) / 2;
    return { placed, height: ROW * rows };
  }

  function node({ branch, index, level, isEnd, x, y }) {
    const topic = corpus.topics.get(branch.topic);
    const name = topic?.name ?? branch.name;
    const twist = (event) => {
      event.stopPropagation();
      toggle(branch);
    };
    return h(
      "div.branch",
      {
        role: "treeitem",
        tabindex: level === 1 ? 0 : -1,
        title: branch.children.length ? `${name}: joined at ${branch.height.toPrecision(3)}` : name,
        "data-key": index,
        "aria-label": `${name}, ${counted(branch.size, "document")}`,
        "aria-level": level,
        "aria-expanded": branch.children.length ? String(!isEnd) : null,
        "aria-selected": String(Boolean(topic) && topic === store.topic),
        "--x": `${x}px`,
        "--y": `${y}px`,
        "--colour": topic?.colour ?? GREY,
        onclick: () => (topic && isEnd ? store.openTopic(topic.id) : toggle(branch)),
      },
      h(
        "span.joint",
        { onclick: branch.children.length ? twist : null },
        branch.children.length > 0 && icon(isEnd ? "plus" : "minus"),
      ),
      isEnd && [h("bdi.name", null, name), h("span.count", null, number(branch.size))],
    );
  }

  function draw() {
    if (!chart.clientWidth) return;
    const span = Math.max(chart.clientWidth - 300, 0.4 * chart.clientWidth);
    const { placed, height } = arrange(span);
    const lines = placed.flatMap(({ x, y, below }) =>
      below.map((child) =>
        svg("path", {
          d: `M${x} ${y}V${child.y}H${child.x}`,
          stroke: corpus.topics.get(child.branch.topic)?.colour ?? GREY,
        }),
      ),
    );
    const ticks = ticksBetween(lowest, highest, span / 45);
    const rules = ticks.map((tick) =>
      svg("path", { class: "rule", d: `M${xOf(tick, span)} 0V${height}` }),
    );
    redraw(
      axis,
      ticks.map((tick) => h("span.tick", { "--x": `${xOf(tick, span)}px` }, tick)),
      h("span.title", { "--x": `${span}px` }, "Height of the join"),
    );
    redraw(
      chart,
      svg("svg", { class: "lines", width: span, height, "aria-hidden": "true" }, rules, lines),
      placed.map(node),
    );
  }

  function closeOnly(chosen) {
    closed.clear();
    for (const branch of branches.filter(chosen)) closed.add(branch);
    draw();
  }

  const onkeydown = (event) => treeKeys(event, (item) => toggle(branches[item.dataset.key]));
  fill(chart, { role: "tree", "aria-label": "Dendrogram", onkeydown }, []);
  const element = h(
    "div.sheet.scrolls",
    null,
    h(
      "div.actions",
      null,
      h(
        "p.muted",
        null,
        `The further right two branches join, the more alike they are.${corpus.live ? " Drawn as found, before edits." : ""}`,
      ),
      h(
        "span.actions",
        null,
        button("Open all", () => closeOnly(() => false)),
        button("Groups only", () => closeOnly((branch) => branch.closed)),
      ),
    ),
    h("div", null, axis, chart),
  );
  new ResizeObserver(draw).observe(element);
  store.watch(["topic", "revision"], draw);
  return element;
}
