// What every page has: the header, the theme switch, tabs, figures and long lists.

import { fill, h, iconButton, percent, redraw, svg } from "./dom.js";
import { oneTabStop } from "./focus.js";
import { failure } from "./messages.js";

const systemIsDark = matchMedia("(prefers-color-scheme: dark)");

export function isDark() {
  const chosen = document.documentElement.dataset.theme;
  return chosen ? chosen === "dark" : systemIsDark.matches;
}

function switchTheme() {
  document.documentElement.dataset.theme = isDark() ? "light" : "dark";
  dispatchEvent(new Event("themechange"));
}
systemIsDark.addEventListener("change", () => dispatchEvent(new Event("themechange")));

export function pageHeader(title, facts, ...controls) {
  const dots = [
    [6, 7, "#4c7be8"],
    [16, 6, "#f08a3c"],
    [11, 16, "#22a884"],
  ];
  const circles = dots.map(([cx, cy, fill]) => svg("circle", { cx, cy, r: 4.4, fill }));
  return h(
    "header.masthead",
    null,
    svg(
      "svg",
      { class: "logo", viewBox: "0 0 22 22", role: "img", "aria-label": "docsort" },
      circles,
    ),
    h("div.heading", null, h("h1", { dir: "auto" }, title), facts),
    controls,
    iconButton("theme", "Switch between light and dark", switchTheme),
  );
}

/** Tabs over `views`, an object of name: element. `choose(name)` is told of the user's choice. */
export function tabbed(views, choose) {
  const names = Object.keys(views);
  const tabs = names.map((name, at) =>
    h(
      "button",
      {
        role: "tab",
        onclick: () => choose(name),
        onkeydown(event) {
          const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
          if (!step) return;
          const next = tabs.at((at + step) % tabs.length);
          next.click();
          next.focus();
        },
      },
      name,
    ),
  );
  const panels = names.map((name) =>
    fill(views[name], { role: "tabpanel", "aria-label": name }, []),
  );
  return {
    element: h("section.stage", null, h("div.tabs", { role: "tablist" }, tabs), panels),
    show(shown) {
      names.forEach((name, at) => {
        tabs[at].setAttribute("aria-selected", name === shown);
        tabs[at].tabIndex = name === shown ? 0 : -1;
        panels[at].hidden = name !== shown;
      });
    },
  };
}

export function figureTiles(figures) {
  return h(
    "dl.figures",
    null,
    figures.map(([name, value, meaning]) =>
      h("div", null, h("dt", null, name), h("dd.value", null, value), h("dd.muted", null, meaning)),
    ),
  );
}

export const noticeList = (notices) => notices.map((text) => h("p.notice", { dir: "auto" }, text));
export const meter = (share, colour) =>
  h("span.meter", { "--share": percent(share, 1), "--colour": colour });

/** A list that draws `PAGE` items at a time, and more as its end scrolls into view. */
export function pagedList(items, draw, shownAtFirst = 0) {
  const PAGE = 40;
  const list = oneTabStop(h("ul.cards"));
  const end = h("div.end");
  const watcher = new IntersectionObserver((seen) => seen.at(-1).isIntersecting && extend(PAGE));
  async function extend(count) {
    watcher.disconnect();
    redraw(end, h("p.muted", null, "Loading…"));
    const shown = list.childElementCount;
    try {
      fill(list, null, await draw(items.slice(shown, shown + count)));
    } catch (error) {
      return redraw(
        end,
        failure(error, () => extend(count)),
      );
    }
    end.hidden = list.childElementCount >= items.length;
    if (!end.hidden) watcher.observe(end);
  }
  const ready = extend(Math.max(PAGE, shownAtFirst));
  return { element: h("div.paged", null, list, end), ready };
}
