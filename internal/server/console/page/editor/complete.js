// Completion of names. A table's columns are fetched when a statement first names it, so a large lake costs nothing.

import * as catalog from "../catalog.js";
import { syntaxTree } from "../lib/codemirror.js";
import { reserved, sqlName, sqlPath } from "../sql.js";

/** @import {Row, Settings} from "../api.js" */
/** @import {Completion, CompletionContext, CompletionSource} from "../lib/codemirror.js" */

const columnsFreshFor = 60_000, maxTables = 20;

const functions = ["changes", "explain", "files", "freshness", "health", "indexes", "partitions", "properties", "query", "table_changes", "timeline"]
  .map((name) => ({ label: `hudi_${name}`, detail: "function", boost: -2 }));

const name = /[\p{L}_][\p{L}\p{N}_]*|"(?:[^"]|"")+"|`(?:[^`]|``)+`/u.source, path = `(?:${name})(?:\\.(?:${name}))*`;
/** The alias is only looked at, since it may be the JOIN that begins the next match. */
const reference = new RegExp(`(?:\\b(?:from|join|describe|summarize)\\s+|,\\s*)(${path})(?=(?:\\s+(?:as\\s+)?(${name}))?)`, "giu");
const qualifierBefore = new RegExp(`(${path})\\.$`, "u");
const beforeTable = /\b(from|join|describe|summarize)\s+$/i;
const word = /^[\p{L}\p{N}_]*$/u;

/** @param {string} typed */
const unquoted = (typed) => typed.replace(/(["`])((?:(?!\1).|\1\1)+)\1/g, (_, quote, text) => text.replaceAll(quote + quote, quote));

/** @type {Map<string, Promise<Row[]>>} */
const known = new Map();

/** @param {catalog.Table} table */
function columnsOf(table) {
  let columns = known.get(table.path);
  if (!columns) {
    known.set(table.path, (columns = catalog.columnsOf(table).catch(() => [])));
    setTimeout(() => known.delete(table.path), columnsFreshFor);
  }
  return columns;
}

/** Returns the tables that a text names, each with the name by which it goes there. @param {string} sql @param {string} schema */
function tablesIn(sql, schema) {
  return [...sql.matchAll(reference)].flatMap(([, typed, alias]) => {
    const table = catalog.find(unquoted(typed).replace(/^hudi\.(?=.*\.)/i, ""), schema);
    return table ? [{ table, alias: alias && !reserved.has(alias.toLowerCase()) ? unquoted(alias) : table.table }] : [];
  }).slice(0, maxTables);
}

/** @param {Settings} settings @param {CompletionSource} keywords @returns {CompletionSource} */
export function completeNames({ schema, dialect }, keywords) {
  /** @param {catalog.Table} table @param {string[]} parts @returns {Completion} */
  const tableOption = (table, parts) => ({ label: parts.join("."), apply: sqlPath(parts, dialect), detail: table.view ? "view" : "table" });

  /** @param {catalog.Table[]} tables @returns {Promise<Completion[]>} */
  async function columnOptions(tables) {
    const columns = (await Promise.all(tables.map(columnsOf))).flat();
    return columns.map(({ column_name: label, column_type: detail }) =>
      ({ label, detail, apply: sqlName(label, dialect), boost: catalog.isMeta(label) ? -50 : 50 }));
  }

  /** @param {CompletionContext} context @param {string} before @param {string | undefined} qualifier */
  async function options(context, before, qualifier) {
    const named = tablesIn(context.state.doc.toString(), schema), wantsTable = beforeTable.test(before);
    if (qualifier) {
      const isQualifier = (/** @type {string} */ other) => other.toLowerCase() === qualifier.toLowerCase();
      const table = !wantsTable && (named.find(({ alias }) => isQualifier(alias))?.table ?? catalog.find(qualifier, schema));
      return table ? columnOptions([table]) : catalog.tables.filter((each) => isQualifier(each.schema)).map((each) => tableOption(each, [each.table]));
    }
    const tables = catalog.tables.map((table) => tableOption(table, catalog.nameIn(schema, table)));
    if (wantsTable) return [...tables, ...functions];
    const words = (await keywords(context))?.options ?? [];
    return [...(await columnOptions(named.map(({ table }) => table))), ...words, ...tables.map((table) => ({ ...table, boost: -20 }))];
  }

  return async (context) => {
    if (/String|Comment|QuotedIdentifier|Number/.test(syntaxTree(context.state).resolveInner(context.pos, -1).name)) return null;
    const from = context.matchBefore(/[\p{L}\p{N}_]*$/u)?.from ?? context.pos, before = context.state.sliceDoc(Math.max(from - 500, 0), from);
    const qualified = before.match(qualifierBefore);
    if (from === context.pos && !qualified && !context.explicit) return null;
    return { from, validFor: word, options: await options(context, before.slice(0, qualified?.index), qualified ? unquoted(qualified[1]) : undefined) };
  };
}
