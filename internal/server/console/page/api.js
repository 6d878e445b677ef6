// Calls to the server.

/** @typedef {{schema: string, dialect: string, timezone: string}} Settings */
/** @typedef {Settings & {version: string, flight: string, user?: string, token?: string}} Session */
/** @typedef {{schema: string, table: string, location: string, comment?: string, view?: boolean, restricted?: boolean}} ListedTable */
/** @typedef {{name: string, type: string, numeric: boolean}} Column */
/**
 * @typedef {object} Result
 * @property {Column[]} columns
 * @property {(string | null)[][]} rows
 * @property {[row: number, column: number][]} [cut] The values of which only the start was sent.
 * @property {boolean} more
 * @property {number} ms
 * @property {Settings} [session] The settings after a USE, SET or RESET.
 */
/**
 * @typedef {{id: number, user: string, sql: string, state: string, started: string, ms: number, rows: number, bytes: number}} RunningQuery
 * @typedef {RunningQuery & {outcome?: string, error?: string}} Query
 */
/** @typedef {Record<string, string>} Row */
/** @typedef {{body?: string, signal?: AbortSignal, authorization?: string}} Request */

/** The token is kept for as long as the browser's tab. */
export const tokenKey = "token";

/** The server sends no more rows of a result. */
export const maxRows = 1000;

/** The SQL that the page composes starts so, to tell it from the user's. */
const ownMark = "/* console */ ";

export class Unauthenticated extends Error {}
export class Forbidden extends Error {}

/** Fires "unauthenticated" whenever the server turns the caller away. */
export const refusals = new EventTarget();

/** @param {string} method @param {string} path @param {Request} [request] */
async function call(method, path, { body, signal, authorization } = {}) {
  const token = sessionStorage.getItem(tokenKey);
  authorization ??= token ? `Bearer ${token}` : undefined;
  const response = await fetch(`api/${path}`, { method, body, signal, headers: authorization ? { authorization } : {} }).catch((error) => {
    throw signal?.aborted ? error : new Error("The server cannot be reached.");
  });
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({ error: `${response.status} ${response.statusText}` }));
  if (response.status !== 401) throw response.status === 403 ? new Forbidden(error) : new Error(error);
  refusals.dispatchEvent(new Event("unauthenticated"));
  throw new Unauthenticated(error.replace("not authenticated: ", ""));
}

/** @param {string} method @param {string} path @param {Request} [request] */
const json = async (method, path, request) => (await call(method, path, request)).json();

/** @param {string} name @param {string} password @returns {Promise<Session>} */
export function signIn(name, password) {
  const pair = Array.from(new TextEncoder().encode(`${name}:${password}`), (byte) => String.fromCharCode(byte)).join("");
  return json("POST", "session", { authorization: `Basic ${btoa(pair)}` });
}

/** @param {AbortSignal} signal */
export const signOut = (signal) => call("DELETE", "session", { signal });

/** @returns {Promise<Session>} */
export const session = () => json("GET", "session");

/** @returns {Promise<ListedTable[]>} */
export const tables = () => json("GET", "tables");

/** @param {AbortSignal} signal @returns {Promise<Query[]>} */
export const running = (signal) => json("GET", "queries", { signal });

/** @param {boolean} withOwn Includes the SQL that the page composed. @param {AbortSignal} signal @returns {Promise<Query[]>} */
export const recent = (withOwn, signal) => json("GET", `history?${new URLSearchParams({ without: withOwn ? "" : ownMark })}`, { signal });

/** @param {number} id */
export const cancel = (id) => call("DELETE", `queries/${id}`);

/** @param {string} sql @param {Partial<Settings>} settings @param {AbortSignal} [signal] @returns {Promise<Result>} */
export const query = (sql, settings, signal) => json("POST", `query?${new URLSearchParams({ ...settings, values: "long" })}`, { body: sql, signal });

/** @param {string} sql @param {Settings} settings @param {AbortSignal} signal */
export async function csv(sql, settings, signal) {
  const response = await call("POST", `csv?${new URLSearchParams(settings)}`, { body: sql, signal });
  return response.blob().catch((error) => {
    throw signal.aborted ? error : new Error("the query failed part of the way through; Queries lists its error");
  });
}

/**
 * Runs SQL that the page composed, which is DuckDB's unless the settings say otherwise.
 * @param {string} sql @param {AbortSignal} [signal] @param {Partial<Settings>} [settings]
 */
export const composed = (sql, signal, settings = { dialect: "duckdb" }) => query(ownMark + sql, settings, signal);

/**
 * Is `composed`, with each row as an object. A null becomes empty text.
 * @param {string} sql @param {AbortSignal} [signal] @param {Partial<Settings>} [settings] @returns {Promise<Row[]>}
 */
export async function records(sql, signal, settings) {
  const { columns, rows } = await composed(sql, signal, settings);
  return rows.map((row) => Object.fromEntries(columns.map((column, i) => [column.name, row[i] ?? ""])));
}

/** Stands in no rows for a report that the user may not read. @param {unknown} error @returns {Row[]} */
export function noneIfForbidden(error) {
  if (error instanceof Forbidden) return [];
  throw error;
}
