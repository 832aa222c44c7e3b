// Finding and marking words in a text.

import { h } from "./dom.js";

const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}]/u;
const LETTER = `[[\\p{L}\\p{M}\\p{N}]--${UNSPACED.source}]`;

export const wordsOf = (query) => query.normalize().split(/\s+/).filter(Boolean);
const literal = (text) => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");

/** A pattern for any of the phrases, as whole words or the words that they begin; null for none. */
export function patternFor(phrases, { whole = false } = {}) {
  const options = phrases
    .filter((phrase) => phrase.trim())
    .sort((a, b) => b.length - a.length)
    .map((phrase) => {
      const body = wordsOf(phrase).map(literal).join("[\\s\\p{P}]*");
      if (UNSPACED.test(phrase) || !/[\p{L}\p{N}]/u.test(phrase)) return body;
      return `(?<!${LETTER})${body}${whole ? `(?!${LETTER})` : `${LETTER}*`}`;
    });
  return options.length ? new RegExp(options.join("|"), "giv") : null;
}

/** The text as a list of strings and <mark> elements. */
export function highlighted(text, pattern) {
  if (!pattern) return [text];
  const parts = [];
  let done = 0;
  for (const match of text.matchAll(pattern)) {
    parts.push(text.slice(done, match.index), h("mark", null, match[0]));
    done = match.index + match[0].length;
  }
  return [...parts, text.slice(done)];
}

/** A short passage that starts a little before the first match. */
export function passage(whole, pattern, length = 280) {
  const text = whole.replace(/([-_=*~#])\1{3,}/g, " "); // Ruled lines would fill it.
  const found = pattern ? text.search(pattern) : 0;
  if (found < 90) return text.slice(0, length);
  const space = text.indexOf(" ", found - 50);
  const start = space >= 0 && space < found ? space + 1 : found;
  return `… ${text.slice(start, start + length)}`;
}
