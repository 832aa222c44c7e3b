// Where documents come from: the report file itself, or the explorer's server.

import { h } from "../common/dom.js";
import { wordsOf } from "../common/highlight.js";

export function fileSource(documents) {
  let folded;
  const fold = (text) => text.normalize().toLowerCase();
  return {
    excerpts: async (rows) => rows.map((row) => ({ ...documents[row], row })),
    document: async (row) => ({ ...documents[row], row }),
    async search(query) {
      folded ??= documents.map(({ id, title, text }) => fold(`${title ?? ""} ${text} ${id ?? ""}`));
      const words = wordsOf(fold(query));
      const matches = (row) => words.every((word) => folded[row].includes(word));
      return { rows: [...folded.keys()].filter(matches), themes: [], marks: wordsOf(query) };
    },
  };
}

async function request(path, body) {
  const options = body && {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  };
  const response = await fetch(`api/${path}`, options).catch(() => {
    throw new Error("The explorer has stopped. Your edits are saved: start it again and reload.");
  });
  if (response.ok) return response;
  const refusal = await response.json().catch(() => ({ detail: response.statusText }));
  throw new Error(refusal.detail);
}

export const ask = async (path, body) => (await request(path, body)).json();

export const liveSource = {
  excerpts: (rows, query = "") => ask("excerpts", { rows, query }),
  document: (row) => ask(`documents/${row}`),
  search: (query) => ask("search", { query }),
};

export async function download(path, name) {
  const href = URL.createObjectURL(await (await request(path, {})).blob());
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
