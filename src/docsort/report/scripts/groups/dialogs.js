// Asking the user for a name, a number or a group.

import { button, h, icon, number, redraw } from "../common/dom.js";
import { stepThroughCards } from "../common/shell.js";
import { swatch } from "./corpus.js";

/** Show a form. Resolves to the value of the button that sent it, or "" if it was dismissed. */
export function showDialog(title, fields, confirm) {
  const dialog = h(
    "dialog",
    { "aria-label": title },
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
  });
  const choices = h("ul.choices", { onkeydown: stepThroughCards });
  function draw() {
    const typed = input.value.trim();
    const matching = groups.filter(({ name }) => name.toLowerCase().includes(typed.toLowerCase()));
    const isNew = allowNew && typed && !groups.some(({ name }) => name === typed);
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
  }
  draw();
  return JSON.parse((await showDialog(title, [input, choices])) || "null");
}
