// Which way a text runs. Browsers go by its first letter, which is often a brand or a handle.

const RIGHT_TO_LEFT = /^[\p{sc=Arabic}\p{sc=Hebrew}\p{sc=Syriac}\p{sc=Thaana}\p{sc=Nko}]/u;
const ADDRESSES = /https?:\S+|\S*@\S+/g;

/** "rtl" or "ltr", as most of the opening words run. A tie goes to "rtl", which borrows more. */
export function directionOf(text) {
  const opening = text.slice(0, 1000).replace(ADDRESSES, " ");
  const words = opening.match(/\p{L}[\p{L}\p{M}]*/gu) ?? [];
  const rightToLeft = words.filter((word) => RIGHT_TO_LEFT.test(word)).length;
  return rightToLeft > 0 && 2 * rightToLeft >= words.length ? "rtl" : "ltr";
}
