// Lists that Tab passes in one step, and that the arrow keys move through.

const CONTROL = ":is(button, input, [tabindex]):not([hidden])";

const controlsIn = (element) => [...element.querySelectorAll(CONTROL)];
const mainControl = (item) =>
  item.matches(CONTROL) ? item : (item.querySelector(".open") ?? item.querySelector(CONTROL));

/**
 * Up and Down go between the children of `list`, or along a column if it is a table.
 * Left and Right go through all the controls.
 */
export function oneTabStop(list) {
  let stop = null;
  const mainControls = () => [...list.children].map(mainControl).filter(Boolean);

  function mark() {
    const controls = controlsIn(list);
    if (!controls.includes(stop)) [stop] = mainControls();
    for (const control of controls) control.tabIndex = control === stop ? 0 : -1;
  }

  /** The controls above and below `from`, and its own place among them. */
  function columnOf(from) {
    if (list.matches("table")) {
      const index = (control) => control.parentElement.cellIndex;
      const column = controlsIn(list).filter((control) => index(control) === index(from));
      return [column, column.indexOf(from)];
    }
    const column = mainControls();
    return [
      column,
      column.indexOf(mainControl([...list.children].find((item) => item.contains(from)))),
    ];
  }

  function target({ key, target: from }) {
    const [column, at] = columnOf(from);
    const row = controlsIn(list);
    return {
      ArrowUp: column[at - 1],
      ArrowDown: column[at + 1],
      ArrowLeft: row[row.indexOf(from) - 1],
      ArrowRight: row[row.indexOf(from) + 1],
      Home: column[0],
      End: column.at(-1),
    }[key];
  }

  list.addEventListener("keydown", (event) => {
    const next = event.target !== list && !event.altKey && !event.metaKey && target(event);
    if (!next) return;
    event.preventDefault();
    next.focus();
  });
  list.addEventListener("focusin", (event) => {
    stop = event.target;
    mark();
  });
  new MutationObserver(mark).observe(list, { childList: true, subtree: true });
  mark();
  return list;
}
