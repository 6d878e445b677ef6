// The console's entry: it signs the user in, and then shows the view that the address names.

import * as catalog from "./catalog.js";
import { empty, h, pageHeader, poll, problem } from "./dom.js";
import * as tabs from "./editor/tabs.js";
import { editorView } from "./editor/view.js";
import { queriesView } from "./queries.js";
import { begin, resume } from "./session.js";
import { sidebar } from "./sidebar.js";
import { askToSignIn } from "./signin.js";
import { tableView } from "./table/view.js";

const searchEvery = 2000;

const main = h("main");
let leaving = new AbortController();

/** @param {string} part */
function decode(part) {
  try {
    return decodeURIComponent(part);
  } catch {
    return part; // A person typed a bare percent sign.
  }
}

/** @param {AbortSignal} signal @returns {Node[]} */
function view(signal) {
  const [, page, name, ...rest] = location.hash.split("/").map(decode);
  if (page === "sql") return editorView(signal);
  if (page === "queries") return queriesView(signal);
  const wanted = page === "table" && name;
  const find = () => (wanted ? catalog.find(wanted) : catalog.tables[0]);
  const table = find();
  if (table) {
    if (!wanted) history.replaceState(null, "", table.link);
    return tableView(table, rest, signal);
  }
  const outcome = h("div");
  poll(searchEvery, signal, () => catalog.refresh().then(
    () => (find() && !signal.aborted ? route() : outcome.replaceChildren()),
    (error) => outcome.replaceChildren(problem(error))));
  return [
    pageHeader(wanted || "Tables"),
    empty(wanted ? "There is no such table." : "There are no tables yet.", "It will appear here as soon as it has been written, if you may read it."),
    outcome,
  ];
}

function route() {
  const fromTabs = document.activeElement?.closest(".tabs");
  document.querySelector("dialog")?.close();
  leaving.abort();
  leaving = new AbortController();
  main.replaceChildren(...view(leaving.signal));
  const heading = main.querySelector("h1");
  document.title = `${heading?.textContent} · flightd`;
  dispatchEvent(new Event("routed"));
  scrollTo(0, 0);
  // The element that had the focus is gone. The editor takes it over by itself.
  if (main.contains(document.activeElement)) return;
  const next = (fromTabs && main.querySelector(".tabs [aria-current]")) || heading;
  if (next instanceof HTMLElement) next.focus({ preventScroll: true });
}

async function start() {
  const session = (await resume()) ?? (await askToSignIn());
  begin(session);
  await catalog.refresh();
  tabs.restore(session);
  document.body.replaceChildren(sidebar(session), main);
  addEventListener("hashchange", route);
  addEventListener("focus", () => catalog.refresh().catch(() => {}));
  route();
}

start().catch((error) => document.body.replaceChildren(problem(error)));
