// What every page has: the header, the theme switch, tabs, figures and messages.

import { button, fill, h, iconButton, percent, redraw, svg } from "./dom.js";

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

export const toasts = h("div.toasts", { role: "status" });

/** Show a message for a while. Returns it, so that the caller can remove it sooner. */
export function toast(message, { kind = "done", seconds = 4 } = {}) {
  const element = h(`p.toast.${kind}`, null, message);
  redraw(toasts, element);
  if (seconds) setTimeout(() => element.remove(), 1000 * seconds);
  return element;
}

/** A list that draws `PAGE` items at a time, and more as its end scrolls into view. */
export function pagedList(items, draw, shownAtFirst = 0) {
  const PAGE = 40;
  const list = h("ul.cards");
  const more = button("Show more", () => extend(PAGE), { hidden: true });
  const watcher = new IntersectionObserver(([end]) => end.isIntersecting && extend(PAGE));
  async function extend(count) {
    watcher.disconnect();
    more.hidden = true;
    const shown = list.childElementCount;
    fill(list, null, await draw(items.slice(shown, shown + count)));
    more.hidden = list.childElementCount >= items.length;
    if (!more.hidden) watcher.observe(more);
  }
  const ready = extend(Math.max(PAGE, shownAtFirst));
  return { element: h("div.paged", { onkeydown: stepThroughCards }, list, more), ready };
}

export function stepThroughCards(event) {
  const card = event.target.closest("li");
  const next = { ArrowDown: card?.nextElementSibling, ArrowUp: card?.previousElementSibling }[
    event.key
  ];
  if (!next) return;
  event.preventDefault();
  next.querySelector(".open")?.focus();
}
