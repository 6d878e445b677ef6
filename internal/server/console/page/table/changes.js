// What one commit changed: each row before, beside the row after.

import { composed } from "../api.js";
import { isMeta } from "../catalog.js";
import { cellsOf } from "../cell.js";
import { dataGrid } from "../datagrid.js";
import { card, choices, empty, h, later, note, tile } from "../dom.js";
import { count, instantText, plural } from "../format.js";
import { sqlText } from "../sql.js";
import { checkpoint, isCommit, isService, momentOf, operationOf } from "./instants.js";
import { editQuery } from "./query.js";

/** @import {Result, Row} from "../api.js" */
/** @import {Cell} from "../cell.js" */
/** @import {Subject} from "./view.js" */

const kinds = [{ op: "i", label: "Inserted", tone: "ok" }, { op: "u", label: "Updated", tone: "accent" }, { op: "d", label: "Deleted", tone: "bad" }];

/** @param {Subject} subject @param {string} requested */
export const changesOf = (subject, requested) => later(commitPage(subject, requested));

/** @param {Subject} subject @param {string} requested */
async function commitPage(subject, requested) {
  const { table, ask, signal } = subject, commits = `hudi_timeline(${table.text}) WHERE ${isCommit}`;
  const [commit] = await ask(`SELECT requested, completed, ${checkpoint} AS checkpoint, action, operation FROM ${commits} AND requested = ${sqlText(requested)}`);
  if (!commit) return empty("There is no such commit.", "It may be unfinished, or have been rolled back.");
  const [{ previous }] = await ask(`SELECT coalesce(max(${checkpoint}), 'earliest') AS previous FROM ${commits} AND ${checkpoint} < ${sqlText(commit.checkpoint)}`);
  // Two commits can share a checkpoint, so the range alone does not single one out.
  const changes = (/** @type {string} */ name) =>
    `FROM hudi_changes(${name}, ${sqlText(previous)}, ${sqlText(commit.checkpoint)})\nWHERE instant = ${sqlText(commit.requested)}`;

  /** @param {string} label */
  async function rows(label) {
    const op = kinds.find((kind) => kind.label === label)?.op;
    // A name that is repeated gets a suffix, so the first column must not take one of the table's.
    const result = await composed(`SELECT op AS _flightd_op, before.*, after.* ${changes(table.text)}${op ? ` AND op = '${op}'` : ""}`, signal);
    if (!result.rows.length) return note(op ? "None." : isService(commit) ? "No row changed: a table service only rearranges them." : "No row changed.");
    return [changeGrid(result, subject.fields.key), result.more && note(`The first ${plural(result.rows.length, "change")}. The editor can download them all.`)];
  }

  const body = h("div", {}, later(rows("All")));
  // If the changes cannot be read, their card says why.
  const counts = ask(`SELECT op, count(*) AS n ${changes(table.text)} GROUP BY op`).then(countTiles, () => null);
  const editChanges = () => editQuery(table, `${table.table} changes`, ({ text }) => `SELECT op, before, after\n${changes(text)}`);
  const editRows = () => editQuery(table, `${table.table} at ${instantText(commit.checkpoint).split(" ").at(-1)}`,
    ({ text }) => `SELECT *\nFROM hudi_query(${text}, 'snapshot', ${sqlText(commit.checkpoint)})\nLIMIT 100`);
  return h("div", { class: "stack" },
    h("header", { class: "commit" },
      h("div", {},
        h("h2", {}, `${operationOf(commit)}, ${momentOf(commit)} ${instantText(commit.checkpoint)}`),
        h("code", { class: "note" }, `instant ${commit.requested}`), " ", h("code", { class: "note" }, `checkpoint ${commit.checkpoint}`)),
      h("div", { class: "buttons" }, h("button", { onclick: editChanges }, "Query the changes"), h("button", { onclick: editRows }, "Query the table after it"))),
    later(counts),
    card("Changes", choices(["All", ...kinds.map((kind) => kind.label)], (label) => body.replaceChildren(later(rows(label)))), body));
}

/** @param {Row[]} counts */
const countTiles = (counts) => h("div", { class: "tiles three" }, kinds.map(({ op, label }) => tile(label, count(counts.find((row) => row.op === op)?.n ?? 0), "")));

/**
 * Puts the key first, and then the columns that were changed.
 * @param {Result} result Its columns are the op, those before, and as many after. @param {string[]} key
 */
function changeGrid(result, key) {
  const width = (result.columns.length - 1) / 2, cellAt = cellsOf(result);

  /** @param {number} row @param {number} column @returns {Cell} */
  function changeAt(row, column) {
    const op = result.rows[row][0];
    if (column === 0) {
      const { label, tone } = kinds.find((kind) => kind.op === op) ?? kinds[0];
      return { text: label.toLowerCase(), tone };
    }
    const before = cellAt(row, column), after = cellAt(row, column + width);
    // Values that were cut may differ further on.
    if (op === "u" && (before.text !== after.text || before.cut || after.cut)) return { ...after, before };
    return op === "d" ? before : after;
  }

  const own = Array.from({ length: width }, (_, i) => i + 1).filter((column) => !isMeta(result.columns[column].name));
  const keys = own.filter((column) => key.includes(result.columns[column].name));
  const changed = own.filter((column) => result.rows.some((_, row) => changeAt(row, column).before));
  const shown = [...new Set([0, ...keys, ...changed, ...own])];
  const columns = shown.map((column) => (column ? result.columns[column] : { name: "Change", type: "", numeric: false }));
  return dataGrid("Changes", columns, result.rows.length, (row, column) => changeAt(row, shown[column]));
}
