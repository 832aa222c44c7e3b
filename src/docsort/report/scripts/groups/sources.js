// Where documents come from: the report file itself, or the explorer's server.

import { h } from "../common/dom.js";
import { Matcher } from "../common/matching.js";
import { waitFor } from "../common/messages.js";

export function fileSource({ documents, vocabulary }) {
  let matcher;
  const texts = () => documents.map(({ title, text }) => `${title ?? ""}\n${text}`);
  return {
    excerpts: async (rows) => rows.map((row) => ({ ...documents[row], row })),
    document: async (row) => ({ ...documents[row], row }),
    async search(query) {
      matcher ??= new Matcher(texts(), vocabulary);
      const hits = { ...matcher.match(query), themes: [] };
      if (hits.rows.length) return hits;
      const rows = [...documents.keys()].filter((row) => documents[row].id === query);
      return { ...hits, rows, has_all: true };
    },
  };
}

const NO_ANSWER = "The explorer does not answer. If it has stopped, start it again.";
const SIGNED_OUT = "Open the link that the explorer printed, to sign in again.";

/** The answer, as `read` reads it. A refusal's error has its `status`. */
async function request(path, body, read) {
  const options = body && {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  };
  const unanswered = () => Promise.reject(new Error(NO_ANSWER));
  const response = await waitFor(fetch(`api/${path}`, options)).catch(unanswered);
  if (response.ok) return waitFor(read(response)).catch(unanswered);
  const { status } = response;
  const { detail } = await response.json().catch(() => ({ detail: response.statusText }));
  throw Object.assign(new Error(status === 401 ? SIGNED_OUT : detail), { status });
}

export const ask = (path, body) => request(path, body, (response) => response.json());

export const liveSource = {
  excerpts: (rows, { whole = false } = {}) => ask("excerpts", { rows, whole }),
  document: (row) => ask(`documents/${row}`),
  search: (query) => ask("search", { query }),
};

export async function download(path, body, name) {
  const href = URL.createObjectURL(await request(path, body, (response) => response.blob()));
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}
