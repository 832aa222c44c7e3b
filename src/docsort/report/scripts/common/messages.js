// Telling the user that something is under way, is done, or has failed and can be tried again.

import { button, h, redraw } from "./dom.js";

export const toasts = h("div.toasts", { role: "status" });

/** Show a message, for good if `seconds` is 0. Returns it, so that the caller can remove it. */
export function toast(message, { kind = "done", seconds = 4, retry } = {}) {
  const element = h(`p.toast.${kind}`, null, h("span", null, message));
  const closing = (label, then) =>
    button(label, () => {
      element.remove();
      then?.();
    });
  if (retry) element.append(closing("Try again", retry));
  if (kind === "failed") element.append(closing("Close"));
  redraw(toasts, element);
  if (seconds) setTimeout(() => element.remove(), 1000 * seconds);
  return element;
}

export const toastFailure = (message, retry) =>
  toast(message, { kind: "failed", seconds: 0, retry });

/** A failure shown in the place of what could not be fetched. */
export function failure(error, retry) {
  return h(
    "div.failure",
    { role: "alert" },
    h("p", null, error.message),
    button("Try again", retry),
  );
}

let waits = 0;

/** Show the page's progress bar until `work` has settled. */
export async function waitFor(work) {
  document.body.classList.toggle("waiting", ++waits > 0);
  try {
    return await work;
  } finally {
    document.body.classList.toggle("waiting", --waits > 0);
  }
}
