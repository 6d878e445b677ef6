// A table's columns and indexes, and a view's definition.

import { maxRows } from "../api.js";
import { columnsOf, isMeta } from "../catalog.js";
import { badge, card, faint, grid, h, later, note, refusal } from "../dom.js";
import { count } from "../format.js";
import { sqlText } from "../sql.js";

/** @import {Row} from "../api.js" */
/** @import {Subject} from "./view.js" */

/** @type {Record<string, string>} */
const tones = { key: "accent", partition: "ok", ordering: "" };

/** @param {import("../catalog.js").Table} table */
const isAbout = (table) => `table_schema = ${sqlText(table.schema)} AND table_name = ${sqlText(table.table)}`;

/** @param {Subject} subject */
export const schemaCard = (subject) => card("Columns", null, later(columns(subject)));

/** @param {Subject} subject */
async function columns({ table, ask, signal, fields }) {
  const [all, commented] = await Promise.all([
    columnsOf(table, signal),
    ask(`SELECT column_name, column_comment FROM information_schema.columns WHERE ${isAbout(table)} AND column_comment IS NOT NULL`),
  ]);
  const comments = new Map(commented.map((row) => [row.column_name, row.column_comment]));

  /** A role that belongs to a field within the column is shown with its path. @param {Row} column */
  const rolesOf = ({ column_name: name }) => Object.entries(fields).flatMap(([role, paths]) => paths.map((path) =>
    (path.toLowerCase() === name.toLowerCase() ? badge(role, tones[role]) : path.startsWith(`${name}.`) && badge(`${role}: ${path}`, tones[role]))));
  const shown = grid([
    { title: "Name", class: "name", cell: (column) => [isMeta(column.column_name) ? faint(column.column_name) : column.column_name, rolesOf(column)] },
    { title: "Type", class: "code wide", cell: (column) => column.column_type },
    ...(comments.size ? [{ title: "Comment", class: "wide", cell: (/** @type {Row} */ column) => comments.get(column.column_name) }] : []),
  ], all.toSorted((a, b) => Number(isMeta(a.column_name)) - Number(isMeta(b.column_name))));
  return [shown, all.length === maxRows && note(`The first ${count(maxRows)}. The editor can download all of DESCRIBE's rows.`)];
}

/** @param {Subject} subject */
export function indexesCard({ table, ask }) {
  return card("Indexes", null, later(ask(`SELECT name, kind, columns, expression, usable, reason FROM hudi_indexes(${table.text})`).then((rows) => {
    if (!rows.length) return note("The table has no indexes.");
    return grid([
      { title: "Name", class: "name", cell: (row) => row.name },
      { title: "Kind", cell: (row) => row.kind },
      { title: "On", class: "code wide", cell: (row) => row.expression || row.columns },
      { title: "State", class: "wide", cell: (row) => (row.usable === "true" ? badge("usable", "ok") : [badge("unused", "warn"), " ", row.reason]) },
    ], rows);
  })));
}

/** @param {Subject} subject */
export function definitionCard({ table, ask }) {
  return card("Definition", null, later(ask(`SELECT view_definition FROM information_schema.views WHERE ${isAbout(table)}`).then(([view]) =>
    (view?.view_definition ? h("pre", { class: "code" }, view.view_definition) : refusal()))));
}
