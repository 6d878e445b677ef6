// The list of a table's commits, with what each wrote.

import { noneIfForbidden } from "../api.js";
import { badge, card, faint, grid, h, later, note } from "../dom.js";
import { bytes, count, instantText } from "../format.js";
import { commitLink, isService, latestCommits, maxInstants, operationOf } from "./instants.js";

/** @import {Row} from "../api.js" */
/** @import {Subject} from "./view.js" */

/** @param {Subject} subject */
export const commitsCard = (subject) => card("Commits", note("Choose one to see the rows that it inserted, updated and deleted."), later(list(subject)));

/** @param {Subject} subject */
async function list(subject) {
  const { table, ask } = subject;
  const [commits, written] = await Promise.all([latestCommits(subject), ask(`FROM hudi_show_commits(${table.text}, ${maxInstants})`).catch(noneIfForbidden)]);
  if (!commits.length) return note("Nothing has been written.");
  const totals = new Map(written.map((row) => [row.commit_time, row]));

  /** An archived commit has no totals, and a policy may withhold them. @param {string} title @param {string} column @param {(n: number) => string} format */
  const total = (title, column, format = count) => ({
    title, class: "number",
    cell: (/** @type {Row} */ commit) => {
      const n = totals.get(commit.requested)?.[column];
      return Number(n) > 0 ? format(Number(n)) : faint(n ? "0" : "–");
    },
  });
  return [
    grid([
      { title: commits[0].completed ? "Completed" : "Begun", class: "name",
        cell: (commit) => h("a", { href: commitLink(table, commit) }, instantText(commit.checkpoint)) },
      { title: "Operation", cell: (commit) => badge(operationOf(commit), isService(commit) ? "" : "accent") },
      { title: "Instant", class: "code labelled", cell: (commit) => commit.requested },
      ...(written.some((row) => row.total_records_written) ? [
        total("Rows written", "total_records_written"), total("Rows updated", "total_update_records_written"),
        total("Files added", "total_files_added"), total("Files updated", "total_files_updated"), total("Size", "total_bytes_written", bytes),
      ] : []),
    ], commits),
    commits.length === maxInstants && note(`The latest ${maxInstants}. Query hudi_timeline for the rest.`),
  ];
}
