// A table at a glance: its size, timeline, partitions and health.

import { noneIfForbidden } from "../api.js";
import { badge, bar, card, choices, faint, grid, h, later, note, tile } from "../dom.js";
import { bytes, count, instantText, plural } from "../format.js";
import { isService, latestCommits, momentOf, operationOf } from "./instants.js";
import { timelineCard } from "./timeline.js";

/** @import {Row} from "../api.js" */
/** @import {Subject} from "./view.js" */

const maxPartitions = 200;

/** @param {Subject} subject */
export const overview = (subject) => [
  later(Promise.all([sizeTiles(subject), lastCommitTile(subject)]).then((tiles) => h("div", { class: "tiles" }, tiles))),
  timelineCard(subject),
  h("div", { class: "split" }, partitionsCard(subject), healthCard(subject)),
];

/** @param {Subject} subject */
async function sizeTiles({ table, ask }) {
  const [size] = await ask(`SELECT count(*) AS partitions, sum(file_groups) AS groups, sum(base_bytes) AS base, sum(log_bytes) AS logs
    FROM hudi_partitions(${table.text})`).catch(noneIfForbidden);
  if (!size) return [];
  const base = Number(size.base), logs = Number(size.logs);
  return [
    tile("Size", bytes(base + logs), "in the latest file slices"),
    tile("Partitions", count(size.partitions), plural(size.groups, "file group")),
    tile("Log backlog", bytes(logs), logs ? `${((100 * logs) / (base + logs)).toFixed(1)}% awaits compaction` : "nothing to compact"),
  ];
}

/** @param {Subject} subject */
async function lastCommitTile(subject) {
  const commits = await latestCommits(subject).catch((error) => noneIfForbidden(error) && null);
  const last = commits?.find((commit) => !isService(commit));
  if (!last) return commits && tile("Last commit", "none", commits.length ? "only table services of late" : "nothing has been written");
  const [day, time] = instantText(last.checkpoint).split(" ");
  return time ? tile("Last commit", day, `${operationOf(last)}, ${momentOf(last)} ${time}`) : tile("Last commit", operationOf(last), day);
}

/** @param {Subject} subject */
function partitionsCard({ table, ask }) {
  /** @type {Record<string, string>} */
  const orders = { "Largest": "base_bytes + log_bytes DESC", "Most logs": "log_bytes DESC", "Stalest": "max_event_time NULLS LAST" };
  const list = async (/** @type {string} */ order) => partitionGrid(await ask(`SELECT partition_path, file_groups, base_bytes, log_bytes, max_event_time
    FROM hudi_partitions(${table.text}) LEFT JOIN hudi_freshness(${table.text}) USING (partition_path)
    ORDER BY ${orders[order]}, partition_path LIMIT ${maxPartitions + 1}`));
  const body = h("div", {}, later(list("Largest")));
  return card("Partitions", choices(Object.keys(orders), (order) => body.replaceChildren(later(list(order)))), body);
}

/** @param {Row[]} rows */
function partitionGrid(rows) {
  if (!rows.length) return note("The table has no files.");
  const size = (/** @type {Row} */ row) => Number(row.base_bytes) + Number(row.log_bytes);
  const largest = Math.max(...rows.map(size));
  const shown = grid([
    { title: "Partition", class: "name", cell: (row) => row.partition_path || faint("unpartitioned") },
    { title: "", head: [h("i", { class: "key base" }), "Base", h("i", { class: "key logs" }), "Logs"], class: "wide",
      cell: (row) => bar(largest, [Number(row.base_bytes), "base"], [Number(row.log_bytes), "logs"]) },
    { title: "Size", class: "number", cell: (row) => h("span", { title: plural(row.file_groups, "file group") }, bytes(size(row))) },
    { title: "Backlog", class: "number", cell: (row) => (Number(row.log_bytes) ? bytes(Number(row.log_bytes)) : faint("none")) },
    { title: "Newest event", class: "labelled", cell: (row) => row.max_event_time.slice(0, 16).replace("T", " ") || faint("not recorded") },
  ], rows.slice(0, maxPartitions));
  return [shown, rows.length > maxPartitions && note(`The first ${maxPartitions}. Query hudi_partitions for the rest.`)];
}

/** @param {Subject} subject */
function healthCard({ table, ask }) {
  const verdict = note(""), rank = ["warn", "ok", "unknown"];
  return card("Health", verdict, later(ask(`SELECT rule, status, found, advice FROM hudi_health(${table.text})`).then((findings) => {
    verdict.textContent = `${plural(findings.filter((finding) => finding.status === "warn").length, "warning")} from ${plural(findings.length, "rule")}`;
    findings.sort((a, b) => rank.indexOf(a.status) - rank.indexOf(b.status));
    return h("ul", { class: "findings" }, findings.map(({ rule, status, found, advice }) =>
      h("li", {},
        badge(status, status),
        h("div", {}, h("b", {}, rule.replaceAll("_", " ")), note(found), status === "warn" && h("p", { class: "advice" }, advice)))));
  })));
}
