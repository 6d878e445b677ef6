// The SQL editor: its tabs, its controls and what the present tab has come to.

import { isMeta } from "../catalog.js";
import { cellsOf } from "../cell.js";
import { dataGrid } from "../datagrid.js";
import { card, checkbox, fill, h, keepingFocus, note, pageHeader, problem } from "../dom.js";
import * as history from "./history.js";
import { sqlInput } from "./input.js";
import { pruningCard } from "./pruning.js";
import * as tabs from "./tabs.js";

/** @import {Child} from "../dom.js" */

const metaColumns = 5;
const byTouch = matchMedia("(pointer: coarse)").matches;
const hint = byTouch ? "" : "Ctrl+Enter runs the selection, or everything.";

/** @param {AbortSignal} leaving */
export function editorView(leaving) {
  const input = sqlInput(() => act("run"), leaving);
  const strip = h("nav", { class: "strip", "aria-label": "Tabs" });
  const stop = h("button", { onclick: () => tabs.current.stop() }, "Stop");
  const status = h("span", { class: "note", role: "status" });
  const place = h("span", { class: "note", title: "USE and SET TIME ZONE change these" });
  const dialect = h("select", { "aria-label": "Dialect", onchange: chooseDialect },
    h("option", { value: "duckdb" }, "DuckDB"), h("option", { value: "spark" }, "Spark"));
  const outputs = [
    slot(() => tabs.current.downloadError, problem),
    slot(() => tabs.current.outcome, (outcome) => (outcome instanceof Error ? problem(outcome) : resultCard(outcome))),
    slot(() => tabs.current.steps, pruningCard),
  ];

  /** @param {"run" | "download"} action */
  function act(action) {
    if (input.statement().trim()) tabs.current[action](input.statement());
    else input.focus();
  }

  function chooseDialect() {
    tabs.current.settings = { ...tabs.current.settings, dialect: dialect.value };
    tabs.changed();
  }

  /** @param {() => void} action */
  const thenType = (action) => () => {
    action();
    input.focus();
  };

  /** @param {tabs.Tab} tab @param {number} i */
  const tabButton = (tab, i) =>
    h("div", { class: tab === tabs.current && "current" },
      h("button", { class: tab.busy && "busy", "aria-current": tab === tabs.current, "data-key": `tab ${i}`, onclick: thenType(() => tabs.choose(tab)) }, tab.title),
      h("button", { class: "icon", "aria-label": `Close ${tab.title}`, "data-key": `close ${i}`, onclick: thenType(() => tabs.close(tab)) }, "×"));

  let drawnTabs = "";
  function show() {
    const tab = tabs.current, { doing, settings } = tab;
    const latestTabs = JSON.stringify(tabs.all.map((each) => [each.title, each.busy, each === tab]));
    if (latestTabs !== drawnTabs) {
      drawnTabs = latestTabs;
      keepingFocus(strip, () => fill(strip, tabs.all.map(tabButton)));
      const { offsetLeft, offsetWidth } = /** @type {HTMLElement} */ (strip.querySelector(".current"));
      strip.scrollLeft = offsetLeft - (strip.clientWidth - offsetWidth) / 2;
    }
    input.show(tab);
    if (!tab.busy && document.activeElement === stop) input.focus();
    stop.disabled = !tab.busy;
    status.textContent = doing.has("run") ? "Running…" : doing.has("download") ? "Downloading…" : tab.status || hint;
    place.textContent = `${settings.schema} · ${settings.timezone}`;
    dialect.value = settings.dialect;
    for (const output of outputs) output.update();
  }

  tabs.events.addEventListener("change", show, { signal: leaving });
  addEventListener("routed", () => {
    show();
    if (!byTouch) input.focus(); // A keyboard on the screen would hide the result.
  }, { signal: leaving });
  return [
    pageHeader("SQL editor"),
    h("section", { class: "card editor" },
      h("header", {},
        strip,
        h("button", { class: "icon", "aria-label": "New tab", title: "New tab", onclick: thenType(() => tabs.add()) }, "+"),
        h("button", { class: "plain", onclick: () => history.show((entry) => thenType(() => tabs.edit(entry))()) }, "History")),
      input.element,
      h("footer", {},
        h("button", { class: "primary", onclick: () => act("run") }, "Run"), stop, status, place, dialect,
        h("button", { onclick: () => act("download") }, "Download CSV"))),
    ...outputs.map((output) => output.element),
  ];
}

/** Returns a place that is redrawn only when its value is another. @template T @param {() => T | undefined} value @param {(value: T) => Child} draw */
function slot(value, draw) {
  const element = h("div");
  /** @type {T | undefined} */
  let drawn;
  function update() {
    if (value() === drawn) return;
    drawn = value();
    fill(element, drawn && draw(drawn));
  }
  return { element, update };
}

/** Hudi's meta columns would fill the screen after a SELECT *, so they are folded away if they all are there. @param {import("../api.js").Result} result */
function resultCard(result) {
  const every = result.columns.map((_, i) => i), own = every.filter((i) => !isMeta(result.columns[i].name));
  const folded = own.length > 0 && every.length - own.length >= metaColumns;
  const cellAt = cellsOf(result), body = h("div");
  const draw = (/** @type {number[]} */ shown) => fill(body,
    dataGrid("Rows", shown.map((i) => result.columns[i]), result.rows.length, (row, column) => cellAt(row, shown[column])),
    !result.rows.length && note("No rows."));
  draw(folded ? own : every);
  return card("Result", folded && checkbox("Show meta columns", (checked) => draw(checked ? every : own)), body);
}
