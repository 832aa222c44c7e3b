// Building elements. Strings only ever become text nodes, so a document cannot become markup.

import { directionOf } from "./direction.js";

export function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (value == null || value === false) continue;
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name.startsWith("--")) element.style.setProperty(name, value);
    else element.setAttribute(name, value === true ? "" : value);
  }
  for (const child of children.flat(3)) if (child != null && child !== false) element.append(child);
  return element;
}

/** h("p.note", {title: "..."}, "text", child). Null and false children are left out.
 * A `bdi`, or an element with dir "auto", takes the direction of its text's main script. */
export function h(selector, attributes, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  fill(element, attributes, children);
  if ((tag === "bdi" || element.dir === "auto") && element.textContent)
    element.dir = directionOf(element.textContent);
  return element;
}

export function svg(tag, attributes, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** Replace an element's content. Focus returns to the control with the same `data-key`. */
export function redraw(element, ...children) {
  const key = element.contains(document.activeElement) && document.activeElement.dataset.key;
  element.replaceChildren();
  fill(element, null, children);
  if (key) element.querySelector(`[data-key="${key}"]`)?.focus({ preventScroll: true });
}

const ICONS = {
  back: "M10 3 5 8l5 5",
  chevron: "M6 4l4 4-4 4",
  fit: "M2 6V2h4M10 2h4v4M14 10v4h-4M6 14H2v-4",
  lasso:
    "M8 2.5c3 0 5.5 1.6 5.5 3.75S11 10 8 10 2.5 8.4 2.5 6.25 5 2.5 8 2.5zM4.5 9.2c-.8 1.8.2 3.6 2 4.3",
  minus: "M3 8h10",
  plus: "M3 8h10M8 3v10",
  search: "M7 2.5a4.5 4.5 0 1 0 0 9 4.5 4.5 0 0 0 0-9zM10.5 10.5 14 14",
  theme: "M13.5 9.5A6 6 0 0 1 6.5 2.5a6 6 0 1 0 7 7z",
};

export function icon(name) {
  const attributes = { class: "icon", viewBox: "0 0 16 16", "aria-hidden": "true" };
  return svg("svg", attributes, svg("path", { d: ICONS[name] }));
}

export function button(label, onclick, attributes) {
  return h("button.button", { type: "button", onclick, ...attributes }, label);
}

export function iconButton(name, label, onclick) {
  return h("button.button.square", { title: label, "aria-label": label, onclick }, icon(name));
}

export const number = (value) => value.toLocaleString("en");
export const percent = (share, digits = 0) => `${(100 * share).toFixed(digits)}%`;
export const counted = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
export const sum = (values) => values.reduce((total, value) => total + value, 0);
