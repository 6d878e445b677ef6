// The editor's tabs. They live apart from its view, so that a statement goes on, and its result stays, while the user is elsewhere.

import * as api from "../api.js";
import { h } from "../dom.js";
import { duration, plural } from "../format.js";
import { lifetime, recall, remember } from "../session.js";
import { sqlText } from "../sql.js";
import * as history from "./history.js";

/** A browser opens six connections to a server, and the rest of the page needs some. */
const maxBusy = 4;

/** Fires "change" when a tab is opened, chosen or closed, or its work begins or ends. */
export const events = new EventTarget();

export class Tab {
  status = "";
  /** @type {api.Result | Error | undefined} */
  outcome;
  /** @type {api.Row[] | undefined} The steps of the result's pruning. */
  steps;
  /** @type {Error | undefined} */
  downloadError;
  /** @type {Set<"run" | "download">} */
  doing = new Set();
  #tasks = { run: new AbortController(), download: new AbortController() };

  /** @param {string} title @param {string} sql @param {api.Settings} settings */
  constructor(title, sql, settings) {
    this.title = title;
    this.sql = sql;
    this.settings = settings;
  }

  get busy() {
    return this.doing.size > 0;
  }

  /** @param {string} sql */
  run(sql) {
    this.outcome = this.steps = undefined;
    return this.#perform("run", sql, (error) => (this.outcome = error), async (signal) => {
      const { settings } = this, result = await api.query(sql, settings, signal);
      if (result.session) {
        this.settings = result.session;
        return "Done.";
      }
      this.outcome = result;
      // Not every statement has scans to explain, and not every user may see them.
      api.records(`SELECT * FROM hudi_explain(${sqlText(sql, settings.dialect)})`, signal, settings).then((steps) => {
        this.steps = steps;
        changed();
      }, () => {});
      const rows = `${plural(result.rows.length, "row")} in ${duration(result.ms)}.`;
      return result.more ? `The first ${rows} The CSV has them all.` : rows;
    });
  }

  /** @param {string} sql */
  download(sql) {
    if (this.outcome instanceof Error) this.outcome = undefined;
    return this.#perform("download", sql, (error) => (this.downloadError = new Error(`Nothing was saved: ${error.message}`)), async (signal) => {
      const href = URL.createObjectURL(await api.csv(sql, this.settings, signal));
      h("a", { href, download: "result.csv" }).click();
      URL.revokeObjectURL(href);
      return "Saved as result.csv.";
    });
  }

  stop() {
    for (const task of Object.values(this.#tasks)) task.abort();
  }

  /**
   * Takes the place of the tab's earlier work of the same kind.
   * @param {"run" | "download"} kind @param {string} sql @param {(error: Error) => void} fail @param {(signal: AbortSignal) => Promise<string>} work
   */
  async #perform(kind, sql, fail, work) {
    this.#tasks[kind].abort();
    this.doing.delete(kind);
    const own = (this.#tasks[kind] = new AbortController()), others = all.reduce((sum, tab) => sum + tab.doing.size, 0);
    this.doing.add(kind);
    this.downloadError = undefined;
    history.add(sql, this.settings);
    changed();
    const started = others < maxBusy
      ? work(own.signal)
      : Promise.reject(new Error(`${maxBusy} statements are running in this page's tabs. Wait for one, or stop it.`));
    const status = await started.catch((error) => {
      if (own.signal.aborted) return "Stopped.";
      fail(error);
      return "Failed.";
    });
    if (own !== this.#tasks[kind]) return;
    this.doing.delete(kind);
    this.status = status;
    changed();
  }
}

/** @type {Tab[]} There is always one. */
export let all = [];
/** @type {Tab} */
export let current;

export function save() {
  remember("tabs", { all: all.map(({ title, sql, settings }) => ({ title, sql, settings })), current: all.indexOf(current) });
}

export function changed() {
  save();
  events.dispatchEvent(new Event("change"));
}

/** Opens the tabs that were open before the page was reloaded, or else an empty one. @param {api.Settings} defaults */
export function restore({ schema, dialect, timezone }) {
  /** @type {{all: Pick<Tab, "title" | "sql" | "settings">[], current: number}} */
  const saved = recall("tabs") ?? { all: [{ title: "Query 1", sql: "", settings: { schema, dialect, timezone } }], current: 0 };
  all = saved.all.map((tab) => new Tab(tab.title, tab.sql, tab.settings));
  current = all[saved.current];
  addEventListener("beforeunload", (event) => all.some((tab) => tab.busy) && event.preventDefault(), { signal: lifetime.signal });
}

/** @param {Tab} tab */
export function choose(tab) {
  current = tab;
  changed();
}

function nextTitle() {
  let n = 1;
  while (all.some((tab) => tab.title === `Query ${n}`)) n++;
  return `Query ${n}`;
}

export function add(title = nextTitle(), sql = "", settings = current.settings) {
  const tab = new Tab(title, sql, settings);
  all.push(tab);
  choose(tab);
}

/** @param {Tab} tab */
export function close(tab) {
  const at = all.indexOf(tab);
  tab.stop();
  history.add(tab.sql, tab.settings);
  all.splice(at, 1);
  if (!all.length) add();
  else choose(tab === current ? all[Math.min(at, all.length - 1)] : current);
}

/**
 * Shows a statement in a tab of its own. Only the page's code can call this: an address can neither bring SQL nor run it.
 * @param {{sql: string, title?: string, settings?: api.Settings, run?: boolean}} statement
 */
export function edit({ sql, title, settings = current.settings, run }) {
  const same = all.find((tab) => tab.sql === sql && JSON.stringify(tab.settings) === JSON.stringify(settings));
  const blank = !current.sql && !current.outcome && !current.busy && current;
  if (same) {
    choose(same);
  } else {
    add(title, sql, settings);
    if (blank) close(blank);
  }
  if (run && !current.doing.has("run")) current.run(sql);
  location.hash = "#/sql";
}
