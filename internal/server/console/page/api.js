// Calls to the server. The session's token lives as long as the browser tab.

const tokenKey = "token", settingsKey = "settings";

// settings are the editor's schema, dialect and time zone. The SQL that the page composes is always DuckDB's.
export const settings = () => JSON.parse(sessionStorage.getItem(settingsKey));
export const choose = (chosen) => sessionStorage.setItem(settingsKey, JSON.stringify({ ...settings(), ...chosen }));
const composed = { dialect: "duckdb" };

export class Unauthenticated extends Error {}

async function call(method, path, { body, signal, authorization } = {}) {
  const token = sessionStorage.getItem(tokenKey);
  authorization ??= token && `Bearer ${token}`;
  const response = await fetch(`api/${path}`, { method, body, signal, headers: authorization ? { authorization } : {} }).catch((error) => {
    throw signal?.aborted ? error : new Error("The server cannot be reached.");
  });
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({ error: `${response.status} ${response.statusText}` }));
  if (response.status !== 401) throw new Error(error);
  sessionStorage.removeItem(tokenKey);
  if (token) location.reload();
  throw new Unauthenticated(error.replace("not authenticated: ", ""));
}

const json = async (...request) => (await call(...request)).json();

// signIn without a password resumes the session, if the server needs one at all.
export async function signIn(name, password) {
  const authorization = password && `Basic ${btoa(String.fromCharCode(...new TextEncoder().encode(`${name}:${password}`)))}`;
  const session = await json("POST", "session", { authorization });
  if (session.token) sessionStorage.setItem(tokenKey, session.token);
  choose({ schema: session.schema, dialect: session.dialect, timezone: session.timezone, ...settings() });
  return session;
}

export function signOut() {
  sessionStorage.clear();
  location.reload();
}

export const tables = () => json("GET", "tables");
export const running = (signal) => json("GET", "queries", { signal });
export const cancel = (id) => call("DELETE", `queries/${id}`);
export const query = (sql, signal, state = settings()) => json("POST", `query?${new URLSearchParams(state)}`, { body: sql, signal });

export async function csv(sql, signal) {
  const response = await call("POST", `csv?${new URLSearchParams(settings())}`, { body: sql, signal });
  return response.blob().catch((error) => {
    throw signal.aborted ? error : new Error("The query failed part of the way through, so nothing was saved. The server's log says why.");
  });
}

// records returns each row as an object whose values are strings or null.
export async function records(sql, signal, state = composed) {
  const { columns, rows } = await query(sql, signal, state);
  return rows.map((row) => Object.fromEntries(columns.map((column, i) => [column.name, row[i]])));
}

export const sqlText = (text, dialect) => `'${dialect === "spark" ? text.replace(/[\\']/g, "\\$&") : text.replaceAll("'", "''")}'`;
export const sqlName = (name, dialect) => (dialect === "spark" ? `\`${name.replaceAll("`", "``")}\`` : `"${name.replaceAll('"', '""')}"`);
