// The tables and views that the user may read.

import * as api from "./api.js";
import { sqlPath, sqlText } from "./sql.js";

/**
 * A table's name comes in four forms: `name` for display, `text` for the hudi_* functions, `path` for FROM, and `link` for the address.
 * @typedef {api.ListedTable & {name: string, text: string, path: string, link: string}} Table
 */

/** @type {Table[]} */
export let tables = [];

/** @type {Map<string, Table>} The keys are full names, in lower case. */
let byName = new Map();

/** Fires "change" when the list does. */
export const events = new EventTarget();

export async function refresh() {
  const latest = (await api.tables()).map((table) => {
    const name = nameIn("main", table).join(".");
    return { ...table, name, text: sqlText(name), path: sqlPath([table.schema, table.table]), link: `#/table/${encodeURIComponent(name)}` };
  });
  if (JSON.stringify(latest) === JSON.stringify(tables)) return;
  tables = latest;
  byName = new Map(tables.map((table) => [`${table.schema}.${table.table}`.toLowerCase(), table]));
  events.dispatchEvent(new Event("change"));
}

/** Returns the parts of a table's shortest name in a session whose schema is given. @param {string} schema @param {api.ListedTable} table */
export const nameIn = (schema, table) => (table.schema === schema && !table.table.includes(".") ? [table.table] : [table.schema, table.table]);

/** Finds a table as SQL does: in any letter case, and in the session's schema before main. @param {string} name */
export const find = (name, schema = "main") => [name, `${schema}.${name}`, `main.${name}`].map((full) => byName.get(full.toLowerCase())).find(Boolean);

/** @param {Table} table @param {AbortSignal} [signal] */
export const columnsOf = (table, signal) => api.records(`DESCRIBE ${table.path}`, signal);

/** @param {string} column */
export const isMeta = (column) => /^_hoodie_(commit_time|commit_seqno|record_key|partition_path|file_name)$/.test(column);
