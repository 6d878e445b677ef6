// One table: its size, timeline, partitions, health, schema and properties.

import { records } from "./api.js";
import { badge, bar, card, choices, grid, h, later, note } from "./dom.js";
import { edit, firstRows } from "./editor.js";
import { bytes, count, instantText, plural } from "./format.js";
import { timelineCard } from "./timeline.js";

const maxPartitions = 200;

export function tableView(table, tab = "overview", signal) {
  const ask = (sql) => records(sql, signal);
  const properties = ask(`SELECT key, value FROM hudi_properties(${table.text}) ORDER BY key`);
  const tabs = {
    overview: () => [
      tiles(table, ask),
      timelineCard(table, ask),
      h("div", { class: "split" }, partitionsCard(table, ask), healthCard(table, ask)),
    ],
    schema: () => [card("Columns", null, later(columns(table, ask))), card("Indexes", null, later(indexes(table, ask)))],
    properties: () => [card("Properties", null, later(properties.then(propertyGrid)))],
  };
  if (!Object.hasOwn(tabs, tab)) tab = "overview";
  const title = h("div", { class: "title" }, h("h1", {}, table.name));
  // A broken table's error shows in each card.
  properties.then((rows) => title.append(...traits(rows)), () => {});
  return [
    h("header", {},
      h("div", {}, title, h("code", { class: "note" }, table.location)),
      h("button", { class: "primary", onclick: () => edit(firstRows(table)) }, "Query")),
    h("nav", { class: "tabs", "aria-label": "Views" },
      Object.keys(tabs).map((name) => h("a", { href: `${table.link}/${name}`, "aria-current": name === tab && "page" }, name))),
    ...tabs[tab](),
  ];
}

function traits(properties) {
  const value = (key) => properties.find((row) => row.key === `hoodie.table.${key}`)?.value;
  return [
    badge((value("type") ?? "COPY_ON_WRITE").toLowerCase().replaceAll("_", "-"), "accent"),
    value("version") && badge(`version ${value("version")}`),
    value("recordkey.fields") && badge(`key ${value("recordkey.fields")}`),
  ].filter(Boolean);
}

function tiles(table, ask) {
  const tile = (label, value, detail) => h("div", { class: "card tile" }, h("h2", {}, label), h("strong", {}, value), note(detail));
  const sizes = ask(`SELECT count(*) AS partitions, sum(file_groups) AS groups, sum(base_bytes) AS base, sum(log_bytes) AS logs
    FROM hudi_partitions(${table.text})`);
  const writes = ask(`SELECT max(requested) AS latest FROM hudi_timeline(${table.text}) WHERE state = 'completed' AND action LIKE '%commit'`);
  return later(Promise.all([sizes, writes]).then(([[size], [{ latest }]]) => {
    const base = Number(size.base), logs = Number(size.logs);
    const [day, time] = latest ? instantText(latest).split(" ") : [];
    return h("div", { class: "tiles" },
      tile("Size", bytes(base + logs), "in the latest file slices"),
      tile("Partitions", count(size.partitions), plural(size.groups, "file group")),
      tile("Log backlog", bytes(logs), logs ? `${((100 * logs) / (base + logs)).toFixed(1)}% awaits compaction` : "nothing to compact"),
      tile("Last commit", day ?? "none", time ? `${time} on the writer's clock` : "nothing has been written"));
  }));
}

function partitionsCard(table, ask) {
  const orders = {
    "Largest": "base_bytes + log_bytes DESC",
    "Most logs": "log_bytes DESC",
    "Stalest": "max_event_time NULLS LAST",
  };
  const list = async (order) => {
    const rows = await ask(`SELECT partition_path, file_groups, base_bytes, log_bytes, max_event_time
      FROM hudi_partitions(${table.text}) LEFT JOIN hudi_freshness(${table.text}) USING (partition_path)
      ORDER BY ${orders[order]}, partition_path LIMIT ${maxPartitions + 1}`);
    if (!rows.length) return note("The table has no files.");
    const size = (row) => Number(row.base_bytes) + Number(row.log_bytes);
    const largest = Math.max(...rows.map(size));
    const shown = grid([
      { title: "Partition", class: "name", cell: (row) => row.partition_path || h("em", {}, "unpartitioned") },
      { title: [h("i", { class: "key base" }), "Base", h("i", { class: "key logs" }), "Logs"], class: "wide",
        cell: (row) => bar(largest, [row.base_bytes, "base"], [row.log_bytes, "logs"]) },
      { title: "Size", class: "number", cell: (row) => h("span", { title: plural(row.file_groups, "file group") }, bytes(size(row))) },
      { title: "Backlog", class: "number", cell: (row) => (row.log_bytes > 0 ? bytes(row.log_bytes) : h("em", {}, "none")) },
      { title: "Newest event", cell: (row) => row.max_event_time?.slice(0, 16).replace("T", " ") ?? h("em", {}, "not recorded") },
    ], rows.slice(0, maxPartitions));
    return rows.length > maxPartitions ? [shown, note(`The first ${maxPartitions}. Query hudi_partitions for the rest.`)] : shown;
  };
  const body = h("div", {}, later(list("Largest")));
  return card("Partitions", choices(Object.keys(orders), (order) => body.replaceChildren(later(list(order)))), body);
}

function healthCard(table, ask) {
  const verdict = note("");
  return card("Health", verdict, later(ask(`SELECT rule, status, found, advice FROM hudi_health(${table.text})`).then((findings) => {
    verdict.textContent = `${plural(findings.filter((finding) => finding.status === "warn").length, "warning")} from ${plural(findings.length, "rule")}`;
    return findingList(findings);
  })));
}

function findingList(findings) {
  const rank = ["warn", "ok", "unknown"];
  findings.sort((a, b) => rank.indexOf(a.status) - rank.indexOf(b.status));
  return h("ul", { class: "findings", tabindex: 0 }, findings.map(({ rule, status, found, advice }) =>
    h("li", {},
      badge(status, status),
      h("div", {}, h("b", {}, rule.replaceAll("_", " ")), note(found), status === "warn" && h("p", { class: "advice" }, advice)))));
}

async function columns(table, ask) {
  const own = (row) => (row.column_name.startsWith("_hoodie_") ? h("em", {}, row.column_name) : row.column_name);
  return grid([
    { title: "Name", class: "name", cell: own },
    { title: "Type", class: "code wide", cell: (row) => row.column_type },
  ], await ask(`DESCRIBE ${table.sql("duckdb")}`));
}

async function indexes(table, ask) {
  const rows = await ask(`SELECT name, kind, columns, expression, usable, reason FROM hudi_indexes(${table.text})`);
  if (!rows.length) return note("The table has no indexes.");
  return grid([
    { title: "Name", class: "name", cell: (row) => row.name },
    { title: "Kind", cell: (row) => row.kind },
    { title: "On", class: "code wide", cell: (row) => row.expression || row.columns },
    { title: "State", class: "wide", cell: (row) => (row.usable === "true" ? badge("usable", "ok") : [badge("unused", "warn"), " ", row.reason]) },
  ], rows);
}

const propertyGrid = (rows) =>
  grid([{ title: "Key", class: "name", cell: (row) => row.key }, { title: "Value", class: "code wide", cell: (row) => row.value }], rows);
