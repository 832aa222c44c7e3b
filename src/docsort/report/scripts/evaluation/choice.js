// Which mistakes are listed. A choice is {} for all, {label} for those that miss or add a label,
// or {missed}, {added} or both for one direction. Each value is a place in `names`.

import { h } from "../common/dom.js";

export const isEverything = (choice) => Object.keys(choice).length === 0;

/** The choice that an address holds. What names no class of this report is passed over. */
export function choiceFrom(fields, { classes, names }) {
  const limits = { label: classes.length, missed: classes.length, added: names.length };
  const valid = (key) => /^\d+$/.test(fields[key]) && fields[key] < limits[key];
  if (valid("label")) return { label: Number(fields.label) };
  const sides = ["missed", "added"].filter(valid);
  const choice = Object.fromEntries(sides.map((side) => [side, Number(fields[side])]));
  // Abstention, the column after the classes, is only ever one side of a pair.
  return sides.includes("missed") || classes[choice.added] ? choice : {};
}

/** The errors of a mistake that a choice is about, or null if the mistake is not one of its own. */
export function errorsChosen(mistake, choice) {
  if (isEverything(choice)) return [...mistake.missed, ...mistake.added];
  const [missed, added] = ["missed", "added"].map((side) =>
    mistake[side].find(({ label }) => label === (choice[side] ?? choice.label)),
  );
  if (("missed" in choice && !missed) || ("added" in choice && !added)) return null;
  return missed || added ? [missed, added].filter(Boolean) : null;
}

/** How many documents a choice covers, counting those that a sampled report leaves out. */
export function countOf({ label, missed, added }, { classes, confusions, n_mistakes }) {
  if (label !== undefined) return classes[label].missed + classes[label].added;
  if (missed !== undefined && added !== undefined)
    return confusions.find((pair) => pair[0] === missed && pair[1] === added)?.[2] ?? 0;
  return classes[missed]?.missed ?? classes[added]?.added ?? n_mistakes;
}

export function describe({ label, missed, added }, { names, classes, multilabel }) {
  const name = (index) => h("bdi", null, names[index]);
  if (label !== undefined) return ["Mistakes on ", name(label)];
  if (added === undefined)
    return missed === undefined ? ["All mistakes"] : [name(missed), " missed"];
  if (missed === undefined)
    return multilabel ? [name(added), " added wrongly"] : ["Others taken for ", name(added)];
  return [name(missed), ...(classes[added] ? [" taken for ", name(added)] : [" left unsorted"])];
}
