// A report carries its data; the live page asks its server.

import { h, redraw } from "./common/dom.js";
import { failure, toastFailure, toasts } from "./common/messages.js";
import { evaluationPage } from "./evaluation/page.js";
import { groupsPage } from "./groups/page.js";
import { ask } from "./groups/sources.js";

addEventListener("unhandledrejection", ({ reason }) => toastFailure(reason.message));
const embedded = document.getElementById("data");
const root = h("div.root");
document.body.append(root, toasts);

async function start() {
  redraw(root, h("p.empty", { role: "status" }, "Loading…"));
  let data;
  try {
    data = embedded ? JSON.parse(embedded.textContent) : await ask("corpus");
  } catch (error) {
    return redraw(root, failure(error, start));
  }
  const page = data.page === "evaluation" ? evaluationPage(data) : await groupsPage(data);
  redraw(root, page);
}

start();
