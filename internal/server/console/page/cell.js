// One value of a result: its line in the grid, and the dialog that shows all of it.

import { dialog, faint, h, note } from "./dom.js";
import { indented, plural } from "./format.js";

/** @import {Column, Result} from "./api.js" */
/**
 * @typedef {object} Cell
 * @property {string | null} text
 * @property {boolean} [cut] Only the start of the value was sent.
 * @property {Cell} [before] The value that this one replaced.
 * @property {string} [tone]
 */

/** No column is wide enough for more characters. */
const longestLine = 200;

/** @param {Result} result @returns {(row: number, column: number) => Cell} */
export function cellsOf({ columns, rows, cut = [] }) {
  const places = new Set(cut.map(([row, column]) => row * columns.length + column));
  return (row, column) => ({ text: rows[row][column], cut: places.has(row * columns.length + column) });
}

/** @param {Column} column */
const isNested = (column) => /^(STRUCT|MAP)\(|\]$/.test(column.type);

/** @param {Cell} cell */
const ownLine = ({ text }) => (text === null ? "null" : text.slice(0, longestLine).replace(/\r?\n|\r/g, "↵").replaceAll("\t", " "));

/** Returns what the grid shows of a cell, as text. @param {Cell} cell */
export const lineOf = (cell) => (cell.before ? `${ownLine(cell.before)} → ` : "") + ownLine(cell);

/** Is about the length of a cell's line, and quick. @param {Cell} cell @returns {number} */
export const lengthOf = (cell) => (cell.text?.length ?? 4) + (cell.before ? lengthOf(cell.before) + 3 : 0);

/** Tells whether a cell has more to it than even a wide line shows. @param {Cell} cell @param {Column} column */
export const hasMore = (cell, column) =>
  lengthOf(cell) > longestLine || lineOf(cell).includes("↵") || (isNested(column) && (cell.text?.length ?? 0) > "[]".length);

/** @param {Cell} cell */
export function drawLine(cell) {
  if (cell.before) return [h("del", {}, ownLine(cell.before)), " → ", h("ins", {}, ownLine(cell))];
  return h(cell.text === null ? "em" : "span", { class: cell.tone }, ownLine(cell));
}

/** @param {Cell} cell @param {Column} column @param {number} row */
export function openCell(cell, column, row) {
  const sides = cell.before ? [drawWhole("Before", cell.before, column), drawWhole("After", cell, column)] : drawWhole("Value", cell, column);
  dialog(column.name, note(`Row ${row + 1} · ${column.type}`), h("div", { class: "sides" }, sides));
}

/** @param {string} title @param {Cell} cell @param {Column} column */
function drawWhole(title, { text, cut }, column) {
  const copy = h("button", {}, "Copy");
  copy.addEventListener("click", async () => (copy.textContent = await navigator.clipboard.writeText(text ?? "").then(() => "Copied", () => "Not copied")));
  return h("section", { "aria-label": title },
    // A browser offers the clipboard only over TLS, or on its own machine.
    h("header", {}, h("h3", {}, title), text !== null && isSecureContext && copy),
    h("pre", { tabindex: 0 }, text === null ? faint("null") : isNested(column) ? indented(text) : text),
    cut && note(`This is only the first ${plural((text?.length ?? 1) - 1, "character")}. A CSV download has the whole value.`));
}
