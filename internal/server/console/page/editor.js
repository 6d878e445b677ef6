// The SQL editor, its results and the pruning funnel.

import * as api from "./api.js";
import { bar, card, grid, h, note, problem } from "./dom.js";
import { count, duration, plural } from "./format.js";

const draftKey = "draft";

// runOnArrival is set by this page alone. A link from elsewhere can neither bring SQL nor run it.
let runOnArrival = false;

// edit opens the editor and runs a statement.
export function edit(sql) {
  sessionStorage.setItem(draftKey, sql);
  runOnArrival = true;
  location.hash = "#/sql";
}

export function editorView(tables, leaving) {
  const text = h("textarea", {
    "aria-label": "SQL", spellcheck: "false", autocapitalize: "none", rows: 7,
    oninput: () => sessionStorage.setItem(draftKey, text.value),
    onkeydown: (event) => {
      if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
      event.preventDefault();
      run();
    },
  });
  text.value = sessionStorage.getItem(draftKey) ?? (tables.length ? `SELECT *\nFROM ${tables[0].sql}\nLIMIT 100` : "SELECT 42");
  const status = h("span", { class: "note", role: "status" }, "Ctrl+Enter runs the selection, or everything.");
  const output = h("div", { class: "stack" });
  let task;
  const stop = h("button", { disabled: "", onclick: () => task.abort() }, "Stop");

  // perform runs an action on the statement, one action at a time, and shows the outcome.
  async function perform(doing, work) {
    task?.abort();
    const own = (task = new AbortController());
    const sql = text.value.slice(text.selectionStart, text.selectionEnd).trim() || text.value;
    status.textContent = doing;
    stop.disabled = false;
    const outcome = await work(sql, AbortSignal.any([own.signal, leaving])).catch((error) => {
      if (own.signal.aborted) return "Stopped.";
      output.replaceChildren(problem(error));
      return "Failed.";
    });
    if (own !== task) return;
    status.textContent = outcome;
    stop.disabled = true;
  }

  const run = () => perform("Running…", async (sql, signal) => {
    output.replaceChildren();
    const result = await api.query(sql, signal);
    const rows = results(result);
    output.replaceChildren(rows);
    // Not every statement has scans to explain.
    api.records(`SELECT * FROM hudi_explain(${api.sqlText(sql)})`, signal).then((steps) => steps.length && rows.after(funnel(steps)), () => {});
    return `${result.more ? "The first " : ""}${plural(result.rows.length, "row")} in ${duration(result.ms)}.${result.more ? " The CSV has them all." : ""}`;
  });

  const download = () => perform("Downloading…", async (sql, signal) => {
    const href = URL.createObjectURL(await api.csv(sql, signal));
    h("a", { href, download: "result.csv" }).click();
    URL.revokeObjectURL(href);
    return "Saved as result.csv.";
  });

  if (runOnArrival) run();
  runOnArrival = false;
  return [
    h("header", {}, h("h1", {}, "SQL editor")),
    h("section", { class: "card editor" },
      text,
      h("footer", {}, h("button", { class: "primary", onclick: run }, "Run"), stop, status, h("button", { onclick: download }, "Download CSV"))),
    output,
  ];
}

function results({ columns, rows }) {
  return card("Result", null, grid(columns.map((column, i) => ({
    title: [column.name, h("small", { title: column.type }, column.type)],
    class: `value ${column.numeric ? "number" : ""}`,
    cell: (row) => (row[i] === null ? h("em", {}, "null") : h("span", { title: row[i].length > 40 && row[i] }, row[i])),
  })), rows));
}

function funnel(steps) {
  const scans = [...Map.groupBy(steps, (step) => step.scan).values()];
  return card("Pruning", null, scans.map((scan) => {
    const most = (unit) => Math.max(1, ...scan.map((step) => Number(step[unit])));
    const stage = (title, unit, tone) => [
      { title, class: "number", cell: (step) => (step[unit] === null ? h("em", {}, "not listed") : count(step[unit])) },
      { title: "", class: "stage", cell: (step) => bar(most(unit), [step[unit], tone]) },
    ];
    return grid([
      { title: scan[0].table_name, class: "name", cell: (step) => step.step },
      ...stage("Partitions", "partitions", "violet"),
      ...stage("File slices", "slices", "base"),
      { title: "Detail", class: "wide", cell: (step) => step.detail },
    ], scan);
  }));
}
