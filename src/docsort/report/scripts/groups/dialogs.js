// Asking the user for a name, a number or a group.

import { button, h, icon, number, redraw } from "../common/dom.js";
import { oneTabStop } from "../common/focus.js";
import { fold } from "../common/matching.js";
import { swatch } from "./corpus.js";

/** Show a form. Resolves to the value of the button that sent it, or "" if it was dismissed. */
export function showDialog(title, fields, confirm) {
  const dialog = h(
    "dialog",
    // A held Enter key would go on to press whatever has the focus next.
    {
      "aria-label": title,
      onkeydown: (event) => event.repeat && event.key === "Enter" && event.preventDefault(),
    },
    h(
      "form",
      { method: "dialog" },
      h("h2", { dir: "auto" }, title),
      fields,
      h(
        "div.actions",
        null,
        button("Cancel", () => dialog.close("")),
        confirm && h("button.button.primary", { value: "confirmed" }, confirm),
      ),
    ),
  );
  document.body.append(dialog);
  dialog.showModal();
  dialog.querySelector("input")?.select();
  return new Promise((resolve) => {
    dialog.addEventListener("close", () => {
      dialog.remove();
      resolve(dialog.returnValue);
    });
  });
}

/** Resolves to what was typed, or null. */
export async function askFor(title, label, attributes, confirm) {
  const input = h("input.field", { required: true, dir: "auto", ...attributes });
  return (await showDialog(title, h("label", null, label, input), confirm)) ? input.value : null;
}

/** Resolves to {group: id}, to {name} for a new group if `allowNew`, or to null. */
export async function askForGroup(title, groups, { allowNew = false } = {}) {
  const label = allowNew ? "Find a group, or name a new one" : "Find a group";
  const input = h("input.field", {
    dir: "auto",
    maxlength: 200,
    "aria-label": label,
    placeholder: label,
    oninput: draw,
    onkeydown,
  });
  const choices = oneTabStop(h("ul.choices"));
  let meant = null; // The choice that Enter makes, if what was typed leaves no doubt.

  function onkeydown(event) {
    if (event.isComposing || !["Enter", "ArrowDown"].includes(event.key)) return;
    event.preventDefault();
    if (event.key === "Enter" && event.repeat) return;
    if (event.key === "Enter" && meant) meant.click();
    else if (event.key === "ArrowDown" || input.value.trim())
      choices.querySelector("button")?.focus();
  }

  function draw() {
    const typed = input.value.trim().replace(/\s+/g, " ");
    const closeness = ({ name }) => (name === typed) + (fold(name) === fold(typed));
    const matching = groups
      .filter(({ name }) => fold(name).includes(fold(typed)))
      .sort((a, b) => closeness(b) - closeness(a));
    const [best = 0, second = 0] = matching.map(closeness);
    const isNew = allowNew && typed && !best;
    const choice = (value, ...content) =>
      h("li", null, h("button.row.open", { value: JSON.stringify(value) }, content));
    redraw(
      choices,
      matching.map((group) =>
        choice(
          { group: group.id },
          swatch(group),
          h("bdi.name", null, group.name),
          h("span.count", null, number(group.size)),
        ),
      ),
      isNew && choice({ name: typed }, icon("plus"), h("span.name", null, `New group “${typed}”`)),
    );
    const isClear = best > second || (typed && choices.childElementCount === 1);
    meant = isClear ? choices.querySelector("button") : null;
    meant?.classList.add("meant");
  }
  draw();
  return JSON.parse((await showDialog(title, [input, choices])) || "null");
}
