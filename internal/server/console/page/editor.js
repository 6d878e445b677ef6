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

// firstRows returns a query of a table, as it is or at an instant, in the editor's dialect.
export function firstRows(table, instant) {
  const { dialect } = api.settings();
  const at = !instant ? "" : dialect === "spark" ? ` TIMESTAMP AS OF ${api.sqlText(instant)}` : ` AT (VERSION => ${api.sqlText(instant)})`;
  return `SELECT *\nFROM ${table.sql(dialect)}${at}\nLIMIT 100`;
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
  text.value = sessionStorage.getItem(draftKey) ?? (tables.length ? firstRows(tables[0]) : "SELECT 42");
  const status = h("span", { class: "note", role: "status" }, "Ctrl+Enter runs the selection, or everything.");
  const output = h("div", { class: "stack" });
  let task;
  const stop = h("button", { disabled: "", onclick: () => task.abort() }, "Stop");
  const place = h("span", { class: "note", title: "USE and SET TIME ZONE change these" });
  const dialect = h("select", { "aria-label": "Dialect", onchange: () => api.choose({ dialect: dialect.value }) },
    h("option", { value: "duckdb" }, "DuckDB"), h("option", { value: "spark" }, "Spark"));
  function showSettings() {
    const settings = api.settings();
    place.textContent = `${settings.schema} · ${settings.timezone}`;
    dialect.value = settings.dialect;
  }
  showSettings();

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
    if (result.session) {
      api.choose(result.session);
      showSettings();
      return "Done.";
    }
    const rows = results(result), settings = api.settings();
    output.replaceChildren(rows);
    // Not every statement has scans to explain.
    api.records(`SELECT * FROM hudi_explain(${api.sqlText(sql, settings.dialect)})`, signal, settings)
      .then((steps) => steps.length && rows.after(funnel(steps)), () => {});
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
      h("footer", {}, h("button", { class: "primary", onclick: run }, "Run"), stop, status, place, dialect, h("button", { onclick: download }, "Download CSV"))),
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
