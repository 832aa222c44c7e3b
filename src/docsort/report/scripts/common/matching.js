// The rule by which a typed word matches a text. text/matching.py is the explorer's copy of it.

// Korean has spaces, but joins its particles to the word.
const UNSPACED =
  /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}ー\p{sc=Hangul}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/v
    .source;
const LETTER = `[[\\p{L}\\p{M}\\p{N}]--${UNSPACED}]`;
const STARTS_WITH_LETTER = new RegExp(`^${LETTER}`, "v");
const ENDS_WITH_LETTER = new RegExp(`${LETTER}$`, "v");
const ALL_UNSPACED = new RegExp(`^${UNSPACED}{3,}$`, "v");
// Accents, Hebrew and Arabic vowel marks, and invisible characters. Indic vowel signs are spelling.
const OPTIONAL =
  /[\u0300-\u036f[[\u0591-\u05c7]&&\p{M}]\u064b-\u065f\u0640\u00ad\u200c-\u200f\u2060\ufe00-\ufe0f]|\u0670/gv;
const VARIANTS = {
  ...Object.fromEntries([..."ıςøłđ’‘ʼ`ىیکة"].map((letter, at) => [letter, "iσold''''ييكه"[at]])),
  ß: "ss",
  æ: "ae",
  œ: "oe",
};
const VARIANT = new RegExp(`[${Object.keys(VARIANTS).join("")}]`, "g");
const HEBREW_PREFIXES = "[ובלמהשכ]{0,2}";
// A phrase in quotes, or a word without the punctuation round it.
const TYPED = /["“„«]([^"“”»]+)["“”»]|(\S+)/g;
const AROUND = /["'“”„«»()[\]{}<>,.;:!?¿¡…\-–—、。،؟]+/.source;
const AT_THE_ENDS = new RegExp(`^${AROUND}|${AROUND}$`, "g");
// The shortest stretches that fold the same alone as in their text.
const CLUSTER = /n['’‘ʼ`´＇]t\p{M}*|.[\p{M}\u1160-\u11ff\uff9e\uff9f]*/gisu;

/** A text without the differences that a search ignores: case, accents, width, apostrophes. */
export function fold(text) {
  return text
    .replaceAll("´", "'")
    .normalize("NFKD")
    .toLowerCase()
    .replaceAll("и\u0306", "й")
    .replace(OPTIONAL, "")
    .replace(VARIANT, (letter) => VARIANTS[letter])
    .replaceAll("n't", "nt")
    .normalize("NFC");
}

const literal = (text) => text.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&");

/** A form as a whole word, but for an end that has a star. Hyphens and spaces are optional. */
function formPattern(form) {
  const word = form.replace(/^\*+|\*+$/g, "") || form;
  const body = (word.match(/[^\s-]+/g) ?? [word]).map(literal).join("[\\s\\p{P}]*");
  return [
    STARTS_WITH_LETTER.test(form) && `(?<!${LETTER})`,
    !form.startsWith(word) && `(?<!${LETTER})${LETTER}*`,
    /^[א-ת]/.test(word) && HEBREW_PREFIXES,
    body,
    ENDS_WITH_LETTER.test(form) && `(?!${LETTER})`,
    form.length === 1 && ENDS_WITH_LETTER.test(form) && "(?![+#])", // C is not C++ or C#.
    !form.endsWith(word) && `${LETTER}*`,
  ]
    .filter(Boolean)
    .join("");
}

/** A pattern that finds any of the phrases in a folded text; null for no phrases. */
export function patternFor(phrases) {
  const forms = phrases.map((phrase) => fold(phrase).trim()).filter(Boolean);
  forms.sort((a, b) => b.length - a.length);
  return forms.length ? new RegExp(forms.map(formPattern).join("|"), "gv") : null;
}

const foldedLengths = new Map();

/** The [start, end] in `text` of each match of a pattern from `patternFor`. */
export function* spansOf(text, pattern) {
  if (!pattern) return;
  const clusters = text.matchAll(CLUSTER);
  let [start, end, folded] = [0, 0, 0]; // The latest cluster, and where its folded form ends.
  function advanceTo(place) {
    while (folded < place && end < text.length) {
      const [cluster] = clusters.next().value;
      if (!foldedLengths.has(cluster)) foldedLengths.set(cluster, fold(cluster).length);
      folded += foldedLengths.get(cluster);
      [start, end] = [end, end + cluster.length];
    }
  }
  for (const match of fold(text).matchAll(pattern)) {
    const done = end;
    advanceTo(match.index + 1);
    const from = Math.max(start, done);
    advanceTo(match.index + match[0].length);
    yield [from, end];
  }
}

/** What stands in for a word that no text has: its pairs if unspaced, else longer words. */
function partsOf(word) {
  if (!ALL_UNSPACED.test(word)) return [`${word}*`];
  const letters = [...word];
  return letters.slice(1).map((letter, at) => letters[at] + letter);
}

/** Texts, folded once for many searches. Each of `families` is a stem, then its words. */
export class Matcher {
  constructor(texts, { families, stop_words }) {
    this.texts = texts.map(fold);
    this.families = families;
    this.stopWords = new Set(stop_words);
  }

  /** The texts with every word of the query in some form, or failing that with any. */
  match(query) {
    let sought = [...fold(query).matchAll(TYPED)]
      .map(([, phrase, typed]) => (phrase ? this.phrase(phrase.trim()) : this.word(typed)))
      .filter(({ word }) => word);
    const partial = sought.filter((one) => one.isPartial).map(({ word }) => word);
    const all = sought.length ? [...this.texts.keys()] : [];
    let rows = all.filter((row) => sought.every(({ holds }) => holds[row]));
    const has_all = rows.length > 0 || !sought.length;
    if (!has_all) {
      const telling = sought.filter(({ word }) => !this.stopWords.has(word));
      if (telling.length) sought = telling;
      rows = all.filter((row) => sought.some(({ holds }) => holds[row]));
    }
    const forms = [...new Set(sought.flatMap((one) => one.forms))].sort();
    return { rows, forms, partial, has_all };
  }

  phrase(word, forms = [word]) {
    const pattern = patternFor(forms);
    return { word, forms, holds: this.texts.map((text) => pattern && text.search(pattern) >= 0) };
  }

  word(typed) {
    const word = typed.replace(AT_THE_ENDS, "") || typed;
    let families = this.families.filter((family) => family.includes(word, 1));
    if (!families.length) families = this.families.filter(([stem]) => stem === word);
    const family = families.flatMap((words) => words.slice(1));
    const whole = this.phrase(word, [...new Set([word, ...family])]);
    if (whole.holds.includes(true)) return whole;
    const parts = this.phrase(word, partsOf(word));
    return { ...parts, isPartial: parts.holds.includes(true) };
  }
}
