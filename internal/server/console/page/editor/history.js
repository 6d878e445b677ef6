// The statements that were run in the editor, or were in a tab when it was closed.

import { dialog, h, note } from "../dom.js";
import { clock } from "../format.js";
import { recall, remember } from "../session.js";

/** @typedef {{sql: string, settings: import("../api.js").Settings, time: number}} Entry */

const maxEntries = 100;

/** @returns {Entry[]} The latest comes first. */
const entries = () => recall("history") ?? [];

/** @param {string} sql @param {Entry["settings"]} settings */
export function add(sql, settings) {
  if (sql.trim()) remember("history", [{ sql, settings, time: Date.now() }, ...entries().filter((entry) => entry.sql !== sql)].slice(0, maxEntries));
}

/** @param {(entry: Entry) => void} choose */
export function show(choose) {
  /** @param {Entry} entry */
  function item(entry) {
    const pick = () => {
      box.close();
      choose(entry);
    };
    return h("li", {}, h("button", { onclick: pick }, h("code", {}, entry.sql.slice(0, 500)), h("small", {}, clock(entry.time))));
  }
  const items = entries().map(item);
  const box = dialog("History", items.length
    ? h("ul", { class: "history" }, items)
    : note("Statements that you run, and those of tabs that you close, are kept here."));
}
