// The way from a table's page to the editor.

import { nameIn } from "../catalog.js";
import * as tabs from "../editor/tabs.js";
import { sqlPath, sqlText } from "../sql.js";

/**
 * Runs a query in a new tab. `write` gets the table's name in that tab's dialect and schema: for FROM, and as a function's argument.
 * @param {import("../catalog.js").Table} table @param {string} title @param {(name: {from: string, text: string}) => string} write
 */
export function editQuery(table, title, write) {
  const { schema, dialect } = tabs.current.settings, parts = nameIn(schema, table);
  tabs.edit({ title, sql: write({ from: sqlPath(parts, dialect), text: sqlText(parts.join("."), dialect) }), run: true });
}
