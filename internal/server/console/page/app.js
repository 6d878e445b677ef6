// The frame of the console: signing in, the list of tables, and the choice of view.

import * as api from "./api.js";
import { h, note, problem } from "./dom.js";
import { editorView } from "./editor.js";
import { runningView } from "./running.js";
import { tableView } from "./table.js";

const maxListed = 500;

const brand = () => h("div", { class: "brand" }, h("img", { src: "logo.svg", alt: "" }), "flightd");

function showSignIn() {
  const name = h("input", { autocomplete: "username", autocapitalize: "none" });
  const password = h("input", { type: "password", autocomplete: "current-password", required: "" });
  const outcome = h("div");
  const submit = (event) => {
    event.preventDefault();
    api.signIn(name.value.trim(), password.value).then(showConsole).catch((error) => outcome.replaceChildren(problem(error)));
  };
  document.body.replaceChildren(
    h("form", { class: "card sign-in", onsubmit: submit },
      brand(),
      h("label", {}, "User", name),
      h("label", {}, "Password or token", password),
      h("button", { class: "primary" }, "Sign in"),
      outcome));
  name.focus();
}

// describe adds a table's name in four forms: for display, for hudi_* functions, for FROM in a dialect, and for the URL.
function describe(table) {
  const parts = table.schema === "main" && !table.table.includes(".") ? [table.table] : [table.schema, table.table];
  const name = parts.join(".");
  const sql = (dialect) => parts.map((part) => api.sqlName(part, dialect)).join(".");
  return { ...table, name, text: api.sqlText(name), sql, link: `#/table/${encodeURIComponent(name)}` };
}

function tableLinks(tables, wanted) {
  const found = tables.filter((table) => table.name.toLowerCase().includes(wanted.trim().toLowerCase()));
  const schemas = Map.groupBy(found.slice(0, maxListed), (table) => table.schema);
  const links = [...schemas].flatMap(([schema, members]) => [
    h("h3", {}, schema),
    ...members.map((table) => h("a", { href: table.link, title: table.name }, table.table)),
  ]);
  if (found.length > maxListed) links.push(note(`Filter to see the other ${found.length - maxListed}.`));
  return found.length ? links : [note("No tables.")];
}

async function showConsole(session) {
  const load = async () => (await api.tables()).map(describe);
  let tables = await load();
  let leaving = new AbortController();
  const main = h("main");
  const list = h("nav", { class: "tables", "aria-label": "Tables" });
  const filter = h("input", { type: "search", placeholder: "Filter tables", "aria-label": "Filter tables", oninput: showLinks });

  function showLinks() {
    const focused = list.contains(document.activeElement);
    list.replaceChildren(...tableLinks(tables, filter.value));
    for (const link of document.querySelectorAll("aside a")) {
      const current = `${location.hash}/`.startsWith(`${link.getAttribute("href")}/`);
      link.setAttribute("aria-current", current && "page");
      if (current && focused) link.focus();
    }
  }

  function view(signal) {
    const [, page, name, tab] = location.hash.split("/");
    if (page === "sql") return editorView(tables, signal);
    if (page === "queries") return runningView(signal);
    const table = tables.find((table) => table.link === `#/table/${name}`);
    if (table) return tableView(table, tab, signal);
    return note(page === "table" ? "There is no such table." : "There are no tables yet. New ones appear here without a restart.");
  }

  function route() {
    leaving.abort();
    leaving = new AbortController();
    if (location.hash.length <= 2 && tables.length) history.replaceState(null, "", tables[0].link);
    main.replaceChildren(...[view(leaving.signal)].flat());
    main.querySelector("textarea")?.focus();
    document.title = `${main.querySelector("h1")?.textContent ?? "Console"} · flightd`;
    showLinks();
  }

  document.body.replaceChildren(
    h("aside", {},
      brand(),
      h("nav", { "aria-label": "Tools" }, h("a", { href: "#/sql" }, "SQL editor"), h("a", { href: "#/queries" }, "Running queries")),
      filter,
      list,
      h("footer", {},
        h("code", { title: `flightd ${session.version}` }, session.flight),
        session.user && h("div", {}, h("span", {}, session.user), h("button", { onclick: api.signOut }, "Sign out")))),
    main);
  addEventListener("hashchange", route);
  addEventListener("focus", async () => {
    const latest = await load().catch(() => tables);
    if (JSON.stringify(latest) === JSON.stringify(tables)) return;
    tables = latest;
    showLinks();
  });
  route();
}

api.signIn().then(showConsole).catch((error) => (error instanceof api.Unauthenticated ? showSignIn() : document.body.replaceChildren(problem(error))));
