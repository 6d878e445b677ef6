// Builders of elements. A string always becomes a text node, never markup.

import { Forbidden } from "./api.js";

/** @typedef {Node | string | false | null | undefined | Child[]} Child */
/** @typedef {Record<string, string | number | boolean | null | undefined | Record<string, string> | ((event: any) => unknown)>} Attributes */

/** @param {Child} child @returns {(Node | string)[]} */
const nodesOf = (child) => (Array.isArray(child) ? child.flatMap(nodesOf) : child ? [child] : []);

/** @template {HTMLElement | SVGElement} E @param {E} element @param {Attributes} attributes @param {Child[]} children */
function build(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name.slice("on".length), value);
    else if (name === "style") Object.assign(element.style, value);
    else if (value !== false && value != null) element.setAttribute(name, String(value));
  }
  element.append(...nodesOf(children));
  return element;
}

/** @template {keyof HTMLElementTagNameMap} Tag @param {Tag} tag @param {Attributes} [attributes] @param {Child[]} children */
export const h = (tag, attributes = {}, ...children) => build(document.createElement(tag), attributes, children);

/** @param {string} tag @param {Attributes} attributes @param {Child[]} children */
export const svg = (tag, attributes, ...children) => build(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

/** @param {Element} element @param {Child[]} children */
export const fill = (element, ...children) => element.replaceChildren(...nodesOf(children));

export const brand = () => h("div", { class: "brand" }, h("img", { src: "logo.svg", alt: "" }), "flightd");

/** @param {string} text */
export const note = (text) => h("p", { class: "note" }, text);

/** @param {string} text */
export const faint = (text) => h("em", {}, text);

/** @param {string} text @param {string} advice */
export const empty = (text, advice) => h("div", { class: "empty" }, h("b", {}, text), note(advice));

/** @param {string} [reason] */
export const refusal = (reason) => h("p", { class: "note refusal", title: reason }, "Your rights do not cover this.");

/** @param {Error} error */
export const problem = (error) => h("pre", { class: "problem", role: "alert" }, error.message);

/** @param {string} text */
export const badge = (text, tone = "") => h("span", { class: `badge ${tone}` }, text);

/** @param {string} title */
export const heading = (title) => h("h1", { tabindex: -1 }, title);

/** @param {string} title */
export const pageHeader = (title) => h("header", {}, heading(title));

/** @param {string} title @param {Child} tools @param {Child[]} body */
export const card = (title, tools, ...body) => h("section", { class: "card", "aria-label": title }, h("header", {}, h("h2", {}, title), tools), body);

/** @param {string} label @param {string} value @param {string} detail */
export const tile = (label, value, detail) =>
  h("section", { class: "card tile", "aria-label": label }, h("h2", {}, label), h("strong", {}, value), note(detail));

/** Returns a placeholder that is filled with a promise's result, or with its error. A refusal is no failure. @param {Promise<Child>} promise */
export function later(promise) {
  const place = h("div", { class: "later", "aria-busy": "true" }, note("Loading…"));
  promise
    .catch((error) => (error instanceof Forbidden ? refusal(error.message) : problem(error)))
    .then((content) => {
      fill(place, content);
      place.removeAttribute("aria-busy");
    });
  return place;
}

/** @template Row @typedef {{title: string, head?: Child, class?: string, cell: (row: Row) => Child}} GridColumn */

/**
 * Lays out a report. On a narrow screen each row becomes a block, in which the cells of the class "number" or "labelled" get their titles.
 * @template Row @param {GridColumn<Row>[]} columns @param {Row[]} rows
 */
export function grid(columns, rows) {
  const heads = columns.map((column) => h("th", { scope: "col", class: column.class }, column.head ?? column.title));
  const line = (/** @type {Row} */ row) => h("tr", {}, columns.map((column) => h("td", { class: column.class, "data-title": column.title }, column.cell(row))));
  return h("div", { class: "grid" }, h("table", {}, h("thead", {}, h("tr", {}, heads)), h("tbody", {}, rows.map(line))));
}

/** Draws shares of a whole. @param {number} whole @param {[amount: number, tone: string][]} parts */
export const bar = (whole, ...parts) =>
  h("div", { class: "bar" }, parts.map(([amount, tone]) => amount > 0 && h("i", { class: tone, style: { width: `${(100 * amount) / whole}%` } })));

/** Returns a row of buttons of which one is selected, at first the first. @param {string[]} labels @param {(label: string) => void} choose */
export function choices(labels, choose) {
  const buttons = labels.map((label, i) => h("button", { "aria-pressed": String(i === 0), onclick: () => press(i) }, label));
  /** @param {number} chosen */
  function press(chosen) {
    buttons.forEach((button, i) => (button.ariaPressed = String(i === chosen)));
    choose(labels[chosen]);
  }
  return h("div", { class: "choices", role: "group" }, buttons);
}

/** @param {string} label @param {(checked: boolean) => void} choose */
export const checkbox = (label, choose) =>
  h("label", { class: "check" }, h("input", { type: "checkbox", onchange: (event) => choose(event.target.checked) }), label);

/** Opens a modal dialog, which Escape or a click beside it closes. @param {string} title @param {Child[]} body */
export function dialog(title, ...body) {
  const box = h("dialog", { "aria-label": title, closedby: "any" });
  box.addEventListener("close", () => box.remove());
  fill(box, h("header", {}, h("h2", {}, title), h("button", { onclick: () => box.close() }, "Close")), body);
  document.body.append(box);
  box.showModal();
  return box;
}

/** Redraws a container, and gives the focus back to the element with the same data-key. @param {Element} container @param {() => void} redraw */
export function keepingFocus(container, redraw) {
  const key = container.contains(document.activeElement) && document.activeElement?.getAttribute("data-key");
  redraw();
  const heir = key && container.querySelector(`[data-key="${CSS.escape(key)}"]`);
  if (heir instanceof HTMLElement) heir.focus();
}

/**
 * Does some work now and after each pause, while the page can be seen.
 * @param {number} pause @param {AbortSignal} signal @param {() => Promise<unknown>} work
 */
export async function poll(pause, signal, work) {
  while (!signal.aborted) {
    if (!document.hidden) await work();
    await new Promise((resolve) => setTimeout(resolve, pause));
  }
}
