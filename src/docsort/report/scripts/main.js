// A report carries its data; the live page asks its server.

addEventListener("unhandledrejection", ({ reason }) =>
  toast(reason.message, { kind: "failed", seconds: 10 }),
);
document.body.append(toasts);

const embedded = document.getElementById("data");
const data = embedded ? JSON.parse(embedded.textContent) : await ask("corpus");
fill(document.body, null, data.page === "evaluation" ? evaluationPage(data) : groupsPage(data));
