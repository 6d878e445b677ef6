// The latest instants of a table's timeline.

import { sqlText } from "../sql.js";

/** @import {Row} from "../api.js" */

export const maxInstants = 200;

/** Holds for the rows of hudi_timeline that have changed the table's files. */
export const isCommit = "state = 'completed' AND action IN ('commit', 'deltacommit', 'replacecommit', 'compaction', 'logcompaction', 'clustering')";

/** A commit's place in a range of changes: its completion from table version 8 on, and before that its request. */
export const checkpoint = "greatest(completed, requested)";

/** @type {Record<string, string>} */
const services = { COMPACT: "compaction", LOG_COMPACT: "log compaction", CLUSTER: "clustering" };

/** A table service only rearranges rows. @param {Row} instant */
export const isService = (instant) => instant.operation in services;

/** @param {Row} instant */
export const operationOf = ({ operation, action }) =>
  services[operation] ?? (operation && operation !== "UNKNOWN" ? operation.toLowerCase().replaceAll("_", " ") : action);

/** Says what a commit's checkpoint is the time of. @param {Row} commit */
export const momentOf = (commit) => (commit.completed ? "completed" : "begun");

/**
 * Returns the latest instants that meet a condition, the newest first.
 * @param {import("./view.js").Subject} subject @param {string} condition @param {string} order
 */
export async function latestInstants({ table, ask }, condition, order) {
  const latest = `FROM hudi_timeline(${table.text}) WHERE ${condition}`, first = `ORDER BY ${order} DESC LIMIT ${maxInstants}`;
  // An operation takes a read of its commit's file. With a bound on the time, those of a long archive stay unread.
  const [{ since }] = await ask(`SELECT min(requested) AS since FROM (SELECT requested ${latest} ${first})`);
  return ask(`SELECT requested, completed, ${checkpoint} AS checkpoint, action, state, operation, ${isCommit} AS is_commit
    ${latest} AND requested >= ${sqlText(since)} ${first}`);
}

/** @param {import("./view.js").Subject} subject */
export const latestCommits = (subject) => latestInstants(subject, isCommit, checkpoint);

/** @param {import("../catalog.js").Table} table @param {Row} commit */
export const commitLink = (table, commit) => `${table.link}/commits/${commit.requested}`;
