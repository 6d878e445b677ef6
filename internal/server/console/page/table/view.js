// The page of one table or view. All that it tells comes from SQL that runs with the user's rights.

import { noneIfForbidden, records } from "../api.js";
import { badge, card, grid, h, heading, later, refusal } from "../dom.js";
import { changesOf } from "./changes.js";
import { commitsCard } from "./commits.js";
import { overview } from "./overview.js";
import { editQuery } from "./query.js";
import { definitionCard, indexesCard, schemaCard } from "./schema.js";

/** @import {Row} from "../api.js" */
/** @import {Table} from "../catalog.js" */
/** @import {Child} from "../dom.js" */
/**
 * What each part of the page is given.
 * @typedef {object} Subject
 * @property {Table} table
 * @property {AbortSignal} signal
 * @property {(sql: string) => Promise<Row[]>} ask
 * @property {Row[]} properties They are empty for a view, and if the user may not read them.
 * @property {Record<"key" | "partition" | "ordering", string[]>} fields
 */
/** @typedef {Record<string, (subject: Subject, item?: string) => Child>} Tabs */

/** @type {Tabs} */
const tableTabs = {
  overview,
  commits: (subject, instant) => (instant ? changesOf(subject, instant) : commitsCard(subject)),
  schema: (subject) => [schemaCard(subject), indexesCard(subject)],
  properties: propertiesCard,
};

/** @type {Tabs} */
const viewTabs = { schema: (subject) => [schemaCard(subject), definitionCard(subject)] };

/** @param {Table} table @param {string[]} address The parts that follow the table's name. @param {AbortSignal} signal */
export function tableView(table, [tab, item], signal) {
  const tabs = table.view ? viewTabs : tableTabs, names = Object.keys(tabs);
  if (!names.includes(tab)) tab = names[0];
  const ask = (/** @type {string} */ sql) => records(sql, signal);
  const title = h("div", { class: "title" }, heading(table.name), table.view && badge("view", "accent"), table.restricted && badge("limited by a policy", "warn"));

  async function body() {
    const properties = table.view ? [] : await ask(`SELECT key, value FROM hudi_properties(${table.text}) ORDER BY key`).catch(noneIfForbidden);
    const value = (/** @type {string} */ key) => properties.find((row) => row.key === `hoodie.table.${key}`)?.value ?? "";
    // A partition field may have its type after a colon.
    const list = (/** @type {string} */ text) => text.split(",").map((field) => field.split(":")[0].trim()).filter(Boolean);
    const fields = {
      key: list(value("recordkey.fields")), partition: list(value("partition.fields")),
      ordering: list(value("ordering.fields") || value("precombine.field")),
    };
    if (value("type")) title.append(badge(value("type").toLowerCase().replaceAll("_", "-"), "accent"));
    if (value("version")) title.append(badge(`version ${value("version")}`));
    if (fields.key.length) title.append(badge(`key ${fields.key.join(", ")}`));
    return h("div", { class: "stack" }, tabs[tab]({ table, signal, ask, properties, fields }, item));
  }

  const firstRows = () => editQuery(table, table.table, ({ from }) => `SELECT *\nFROM ${from}\nLIMIT 100`);
  return [
    h("header", {},
      h("div", {}, title, table.comment && h("p", {}, table.comment), table.location && h("code", { class: "note" }, table.location)),
      h("button", { class: "primary", onclick: firstRows }, "Query")),
    h("nav", { class: "tabs", "aria-label": "Views" }, names.map((name) => h("a", { href: `${table.link}/${name}`, "aria-current": name === tab && "page" }, name))),
    later(body()),
  ];
}

/** @param {Subject} subject */
function propertiesCard({ properties }) {
  return card("Properties", null, properties.length
    ? grid([{ title: "Key", class: "name", cell: (row) => row.key }, { title: "Value", class: "code wide", cell: (row) => row.value }], properties)
    : refusal());
}
