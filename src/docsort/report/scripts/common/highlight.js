// Showing where a text matches.

import { h } from "./dom.js";
import { spansOf } from "./matching.js";

/** The text as a list of strings and <mark> elements. */
export function highlighted(text, pattern) {
  const parts = [];
  let done = 0;
  for (const [start, end] of spansOf(text, pattern)) {
    parts.push(text.slice(done, start), h("mark", null, text.slice(start, end)));
    done = end;
  }
  return [...parts, text.slice(done)];
}

const LEAD = 40; // The most characters before a match that still leave it in a card's first lines.

/** A short passage that starts a little before the first match, and ends with a whole word. */
export function passage(whole, pattern, length = 280) {
  const text = whole.replace(/([-_=*~#])\1{3,}/g, " "); // Ruled lines would fill it.
  const [[found] = [0]] = spansOf(text, pattern);
  const space = text.indexOf(" ", found - LEAD);
  const start = found < 2 * LEAD ? 0 : space >= 0 && space < found ? space + 1 : found;
  let shown = text.slice(start, start + length);
  if (start + length < text.length) shown = shown.replace(/\s\S{1,30}$/, "");
  return start ? `… ${shown}` : shown;
}
