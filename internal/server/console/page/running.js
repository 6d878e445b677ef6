// The queries that have not ended, refreshed every second.

import * as api from "./api.js";
import { badge, card, grid, h, note, problem } from "./dom.js";
import { bytes, count, duration } from "./format.js";

const tones = { running: "ok", stalled: "warn", following: "accent" };

export function runningView(leaving) {
  const body = h("div", {}, note("Loading…"));
  const outcome = h("div");

  const cancel = (query) => api.cancel(query.id).then(() => outcome.replaceChildren(), (error) => outcome.replaceChildren(problem(error))).then(refresh);
  const columns = [
    { title: "#", class: "number", cell: (query) => query.id },
    { title: "User", cell: (query) => query.user },
    { title: "State", cell: (query) => badge(query.state, tones[query.state]) },
    { title: "SQL", class: "code wide", cell: (query) => query.sql },
    { title: "Time", class: "number", cell: (query) => duration(query.ms) },
    { title: "Rows", class: "number", cell: (query) => count(query.rows) },
    { title: "Sent", class: "number", cell: (query) => bytes(query.bytes) },
    { title: "", cell: (query) => h("button", { "data-query": query.id, onclick: () => cancel(query) }, "Cancel") },
  ];

  async function refresh() {
    const content = await api.running(leaving).then((queries) => (queries.length ? grid(columns, queries) : note("No query is running.")), problem);
    // Replacing a button while it is pressed would swallow the click.
    if (body.querySelector("button:active")) return;
    const focused = document.activeElement?.dataset.query;
    body.replaceChildren(content);
    if (focused) body.querySelector(`[data-query="${focused}"]`)?.focus();
  }

  const timer = setInterval(refresh, 1000);
  leaving.addEventListener("abort", () => clearInterval(timer));
  refresh();
  return [h("header", {}, h("h1", {}, "Running queries")), h("div", { class: "stack tall" }, card("Queries", null, body), outcome)];
}
