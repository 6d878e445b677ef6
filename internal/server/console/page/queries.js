// The server's running and recent queries, refreshed every second.

import * as api from "./api.js";
import { badge, card, checkbox, fill, h, note, pageHeader, poll, problem } from "./dom.js";
import { edit } from "./editor/tabs.js";
import { bytes, clock, duration, plural } from "./format.js";

const refreshEvery = 1000;

/** @type {Record<string, string>} */
const tones = { running: "accent", following: "accent", stalled: "warn", ok: "ok", limited: "warn", rejected: "bad", failed: "bad" };

/** @param {AbortSignal} leaving */
export function queriesView(leaving) {
  const unreachable = h("div"), refused = h("div");
  const cancel = (/** @type {api.Query} */ query) => api.cancel(query.id).then(() => fill(refused), (error) => fill(refused, problem(error))).then(refresh);
  const running = queryList("No query is running.", (query) => h("button", { onclick: () => cancel(query) }, "Cancel"));
  // The text of a long statement is cut, and so of no use in the editor.
  const recent = queryList("No query has run lately.", (query) => !query.sql.endsWith("…") && h("button", { onclick: () => edit({ sql: query.sql }) }, "Edit"));
  let withOwn = false;

  async function refresh() {
    try {
      const [now, lately] = await Promise.all([api.running(leaving), api.recent(withOwn, leaving)]);
      running.show(now);
      recent.show(lately);
      fill(unreachable);
    } catch (error) {
      fill(unreachable, problem(/** @type {Error} */ (error)));
    }
  }

  poll(refreshEvery, leaving, refresh);
  const own = checkbox("Show the console's own", (checked) => {
    withOwn = checked;
    refresh();
  });
  return [pageHeader("Queries"), unreachable, refused, card("Running", null, running.element), card("Recent", own, recent.element)];
}

/**
 * A query keeps its elements from one refresh to the next, and with them the focus, a selection and a press of its button.
 * @param {string} ifNone @param {(query: api.Query) => import("./dom.js").Child} actionOf
 */
function queryList(ifNone, actionOf) {
  const list = h("ul", { class: "queries" }), none = note("Loading…");
  /** @type {Map<number, ReturnType<typeof queryItem>>} */
  let items = new Map();

  /** @param {api.Query[]} queries */
  function show(queries) {
    const earlier = items;
    items = new Map(queries.map((query) => [query.id, earlier.get(query.id) ?? queryItem(query, actionOf(query))]));
    for (const [id, item] of earlier) if (!items.has(id)) item.element.remove();
    [...items.values()].forEach((item, i) => {
      item.update(queries[i]);
      if (list.children[i] !== item.element) list.insertBefore(item.element, list.children[i] ?? null);
    });
    none.textContent = ifNone;
    none.hidden = queries.length > 0;
  }
  return { element: h("div", {}, none, list), show };
}

/** @param {api.Query} query @param {import("./dom.js").Child} action */
function queryItem(query, action) {
  const facts = h("div", { class: "facts" });
  let shown = "";

  /** @param {api.Query} now */
  function update(now) {
    const figures = [`#${now.id}`, clock(now.started), duration(now.ms), plural(now.rows, "row"), bytes(now.bytes)];
    const state = now.outcome ?? now.state;
    const latest = String([state, figures]);
    if (latest === shown) return;
    shown = latest;
    fill(facts, badge(state, tones[state]), h("b", {}, now.user), figures.map((figure) => h("span", {}, figure)));
  }
  return { element: h("li", {}, facts, action, h("pre", {}, query.sql), query.error && h("p", { class: "advice" }, query.error)), update };
}
