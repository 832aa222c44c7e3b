// A list or table as one tab stop, inside which the arrow keys move.

/** The items match `selector` and have a tabindex of -1. In a table, up and down keep the column. */
export function oneTabStop(container, selector) {
  container.querySelector(selector)?.setAttribute("tabindex", 0);
  container.addEventListener("focusin", ({ target }) => {
    if (!target.matches(selector)) return;
    container.querySelector('[tabindex="0"]')?.setAttribute("tabindex", -1);
    target.tabIndex = 0;
  });
  container.addEventListener("keydown", (event) => {
    const step = { ArrowLeft: -1, ArrowRight: 1, ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (!step || event.altKey || !event.target.matches(selector)) return;
    event.preventDefault();
    const column = (item) => item.parentElement.cellIndex;
    let items = [...container.querySelectorAll(selector)];
    if (/Up|Down/.test(event.key))
      items = items.filter((other) => column(other) === column(event.target));
    items[items.indexOf(event.target) + step]?.focus();
  });
  return container;
}
