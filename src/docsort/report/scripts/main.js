// A report carries its data; the live page asks its server.

import { fill } from "./common/dom.js";
import { toast, toasts } from "./common/shell.js";
import { evaluationPage } from "./evaluation/page.js";
import { groupsPage } from "./groups/page.js";
import { ask } from "./groups/sources.js";

addEventListener("unhandledrejection", ({ reason }) =>
  toast(reason.message, { kind: "failed", seconds: 10 }),
);
document.body.append(toasts);

const embedded = document.getElementById("data");
const data = embedded ? JSON.parse(embedded.textContent) : await ask("corpus");
fill(document.body, null, data.page === "evaluation" ? evaluationPage(data) : groupsPage(data));
