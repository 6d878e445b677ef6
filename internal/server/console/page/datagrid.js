// A grid of values that draws only those near the visible part, so that its size does not matter.

import { drawLine, hasMore, lengthOf, lineOf, openCell } from "./cell.js";
import { fill, h } from "./dom.js";
import { count } from "./format.js";

/** @import {Column} from "./api.js" */
/** @import {Cell} from "./cell.js" */

// In pixels. The style sheet leaves these to the script.
const rowHeight = 30, headHeight = 44, padding = 22, markWidth = 18, usualWidest = 340;
/** The drawn part reaches to a multiple of this many pixels beyond the visible, so that most scrolling draws nothing. */
const block = 500;

const ruler = /** @type {CanvasRenderingContext2D} */ (document.createElement("canvas").getContext("2d"));

/** @param {string} text */
const widthOf = (text) => Math.ceil(ruler.measureText(text).width) + padding;

/** @param {string} type */
const shortType = (type) => type.replaceAll("TIMESTAMP WITH TIME ZONE", "TIMESTAMPTZ");

/** @param {number} pixels */
const px = (pixels) => `${pixels}px`;

/** @param {number} from @param {number} to */
const range = (from, to) => Array.from({ length: Math.max(to - from, 0) }, (_, i) => from + i);

/** @param {number} n @param {number} length */
const within = (n, length) => Math.max(0, Math.min(n, length - 1));

/** Returns the start and the end of what is drawn around a visible stretch. @param {number} from @param {number} length */
const reach = (from, length) => [Math.floor(from / block - 0.5) * block, Math.ceil((from + length) / block + 0.5) * block];

/** Returns the width of each column. @param {Column[]} columns @param {number} rows @param {(row: number, column: number) => Cell} cellAt */
function measure(columns, rows, cellAt) {
  const room = (document.querySelector("main")?.clientWidth ?? 0) - 130;
  const widest = Math.max(Math.min(usualWidest, room), room / columns.length);
  return columns.map((column, i) => {
    /** @type {Cell} */
    let longest = { text: "" };
    for (let row = 0; row < rows; row++) {
      const cell = cellAt(row, i);
      if (lengthOf(cell) > lengthOf(longest)) longest = cell;
    }
    const values = widthOf(lineOf(longest)) + (hasMore(longest, column) ? markWidth : 0);
    return Math.floor(Math.min(widest, Math.max(values, widthOf(column.name), widthOf(shortType(column.type).slice(0, 13)))));
  });
}

/** @param {string} label @param {Column[]} columns @param {number} rows @param {(row: number, column: number) => Cell} cellAt */
export function dataGrid(label, columns, rows, cellAt) {
  ruler.font = getComputedStyle(document.documentElement).getPropertyValue("--value-font");
  const widths = measure(columns, rows, cellAt), gutter = widthOf(count(rows));
  const lefts = [gutter];
  for (const width of widths) lefts.push(lefts[lefts.length - 1] + width);
  let active = { row: 0, column: 0 }, drawn = "";

  const sheet = h("div", { role: "presentation", style: { width: px(lefts[columns.length]), height: px(headHeight + rows * rowHeight) } });
  const grid = h("div", {
    class: "data", role: "grid", tabindex: 0, "aria-label": label, "aria-readonly": "true", "aria-rowcount": rows + 1, "aria-colcount": columns.length + 1,
    onscroll: draw, onkeydown: press,
  }, sheet);
  new ResizeObserver(draw).observe(grid);

  /** @param {number} column */
  const place = (column) => ({ "aria-colindex": column + 2, style: { left: px(lefts[column]), width: px(widths[column]) } });

  /** @param {number} column */
  function drawHead(column) {
    const { name, type, numeric } = columns[column];
    return h("div", { role: "columnheader", class: numeric && "number", title: `${name}\n${type}`, ...place(column) },
      h("b", {}, name), h("small", {}, shortType(type)));
  }

  /** @param {number} row @param {number} column */
  function drawCell(row, column) {
    const cell = cellAt(row, column), more = hasMore(cell, columns[column]) || widthOf(lineOf(cell)) > widths[column];
    const click = () => {
      activate(row, column);
      if (more && getSelection()?.isCollapsed) openCell(cell, columns[column], row);
    };
    return h("div", {
      role: "gridcell", id: `cell-${row}-${column}`, class: `${columns[column].numeric ? "number" : ""} ${more ? "more" : ""}`,
      "aria-haspopup": more && "dialog", onclick: click, ...place(column),
    }, drawLine(cell));
  }

  function draw() {
    const [top, bottom] = reach(grid.scrollTop, grid.clientHeight), [left, right] = reach(grid.scrollLeft, grid.clientWidth);
    const area = String([top, bottom, left, right]);
    if (area === drawn) return;
    drawn = area;
    const near = range(0, columns.length).filter((column) => lefts[column + 1] > left && lefts[column] < right);
    const number = (/** @type {string} */ text) => h("div", { role: "rowheader", "aria-colindex": 1, style: { width: px(gutter) } }, text);
    fill(sheet,
      h("div", { role: "row", class: "head", "aria-rowindex": 1, style: { height: px(headHeight) } }, number(""), near.map(drawHead)),
      range(Math.max(Math.floor(top / rowHeight), 0), Math.min(Math.ceil(bottom / rowHeight), rows)).map((row) =>
        h("div", { role: "row", "aria-rowindex": row + 2, style: { top: px(headHeight + row * rowHeight), height: px(rowHeight), lineHeight: px(rowHeight - 1) } },
          number(count(row + 1)), near.map((column) => drawCell(row, column)))));
    activate(active.row, active.column);
  }

  // The grid itself keeps the focus, since its cells come and go.
  /** @param {number} row @param {number} column */
  function activate(row, column) {
    active = { row, column };
    sheet.querySelector(".active")?.classList.remove("active");
    sheet.querySelector(`#cell-${row}-${column}`)?.classList.add("active");
    grid.setAttribute("aria-activedescendant", `cell-${row}-${column}`);
  }

  /** @param {KeyboardEvent} event */
  function press(event) {
    const { row, column } = active, page = Math.floor((grid.clientHeight - headHeight) / rowHeight), far = event.ctrlKey || event.metaKey;
    if (!rows || event.altKey) return;
    if (event.key === "Enter" || event.key === " ") {
      event.preventDefault();
      return openCell(cellAt(row, column), columns[column], row);
    }
    const to = {
      ArrowUp: [row - 1, column], ArrowDown: [row + 1, column], ArrowLeft: [row, column - 1], ArrowRight: [row, column + 1],
      PageUp: [row - page, column], PageDown: [row + page, column], Home: [far ? 0 : row, 0], End: [far ? rows : row, columns.length],
    }[event.key];
    if (!to) return;
    event.preventDefault();
    activate(within(to[0], rows), within(to[1], columns.length));
    reveal();
  }

  function reveal() {
    const top = active.row * rowHeight, left = lefts[active.column];
    grid.scrollTop = Math.min(top, Math.max(grid.scrollTop, top + rowHeight + headHeight - grid.clientHeight));
    grid.scrollLeft = Math.min(left - gutter, Math.max(grid.scrollLeft, left + widths[active.column] - grid.clientWidth));
    draw();
    sheet.querySelector(".active")?.scrollIntoView({ block: "nearest", inline: "nearest" }); // The page may have to move too.
  }

  return grid;
}
