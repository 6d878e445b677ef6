// The way around the console: its tools, the list of tables, and the user. On a narrow screen it folds into a menu.

import * as catalog from "./catalog.js";
import { brand, h, keepingFocus, note } from "./dom.js";
import * as tabs from "./editor/tabs.js";
import { count } from "./format.js";
import { hasToken, signOut } from "./session.js";

const maxListed = 500;

/** @param {import("./api.js").Session} session */
export function sidebar(session) {
  const filter = h("input", {
    type: "search", placeholder: "Find a table", "aria-label": "Find a table", "aria-keyshortcuts": "/ Control+K", autocapitalize: "none", spellcheck: "false",
    oninput: showTables, onkeydown: leaveFilter,
  });
  const list = h("nav", { class: "tables", "aria-label": "Tables", tabindex: -1, onkeydown: moveInList });
  const editor = h("a", { href: "#/sql" }, "SQL editor");
  const menu = h("button", { class: "menu", "aria-expanded": "false", onclick: (event) => unfold(event.target.ariaExpanded !== "true") }, "Menu");
  const aside = h("aside", { onclick: (event) => event.target.closest("a") && unfold(false) },
    h("header", {}, brand(), menu),
    h("nav", { "aria-label": "Tools" }, editor, h("a", { href: "#/queries" }, "Queries")),
    h("search", {}, filter, h("kbd", { "aria-hidden": "true" }, "/")),
    list,
    h("footer", {},
      h("code", { title: `flightd ${session.version}` }, session.flight),
      session.user && h("div", {},
        h("b", {}, session.user),
        hasToken() ? h("button", { onclick: signOut }, "Sign out") : h("span", {}, "by certificate"))));

  /** @param {boolean} open */
  function unfold(open) {
    menu.ariaExpanded = String(open);
  }

  const wanted = () => filter.value.trim().toLowerCase();
  const matches = () => catalog.tables.filter((table) => table.name.toLowerCase().includes(wanted()));

  function showTables() {
    keepingFocus(list, () => list.replaceChildren(...tableLinks(matches())));
    markCurrent();
  }

  // The list is one stop for Tab, however long it is. The arrow keys move within it.
  function markCurrent() {
    const here = `${location.hash}/`.toLowerCase();
    for (const link of aside.querySelectorAll("a")) link.ariaCurrent = here.startsWith(`${link.hash}/`.toLowerCase()) ? "page" : null;
    const links = [...list.querySelectorAll("a")], stop = links.find((link) => link.ariaCurrent) ?? links[0];
    for (const link of links) link.tabIndex = link === stop ? 0 : -1;
    return stop;
  }

  /** @param {KeyboardEvent} event */
  function leaveFilter(event) {
    if (event.key === "ArrowDown") {
      event.preventDefault();
      list.querySelector("a")?.focus();
    } else if (event.key === "Enter") {
      const found = matches(), best = catalog.find(wanted()) ?? found.find((table) => table.table.toLowerCase() === wanted()) ?? found[0];
      if (!best) return;
      filter.value = "";
      showTables();
      unfold(false);
      location.hash = best.link;
    }
  }

  /** @param {KeyboardEvent} event */
  function moveInList(event) {
    const links = [...list.querySelectorAll("a")], at = links.findIndex((link) => link === event.target);
    const next = { ArrowDown: links[at + 1], ArrowUp: links[at - 1] ?? filter, Home: links[0], End: links.at(-1) }[event.key];
    if (!next) return;
    event.preventDefault();
    next.focus();
  }

  addEventListener("keydown", (event) => {
    const target = event.composedPath()[0], typing = target instanceof HTMLInputElement || (target instanceof HTMLElement && target.isContentEditable);
    const asked = event.ctrlKey || event.metaKey ? event.key === "k" : event.key === "/" && !typing;
    if (!asked || event.defaultPrevented) return;
    event.preventDefault();
    unfold(true);
    filter.focus();
    filter.select();
  });
  addEventListener("routed", () => markCurrent()?.scrollIntoView({ block: "nearest" }));
  catalog.events.addEventListener("change", showTables);
  tabs.events.addEventListener("change", () => editor.classList.toggle("busy", tabs.all.some((tab) => tab.busy)));
  showTables();
  return aside;
}

/** @param {catalog.Table[]} tables */
function tableLinks(tables) {
  if (!tables.length) return [note("No tables.")];
  const link = (/** @type {catalog.Table} */ table) =>
    h("a", { href: table.link, title: [table.name, table.comment].filter(Boolean).join("\n"), "data-key": table.link },
      h("span", {}, table.table), table.view && h("small", {}, "view"));
  const schemas = Map.groupBy(tables.slice(0, maxListed), (table) => table.schema);
  const links = [...schemas].flatMap(([schema, members]) => [h("h3", {}, schema), ...members.map(link)]);
  return tables.length > maxListed ? [...links, note(`Type a name to see the other ${count(tables.length - maxListed)}.`)] : links;
}
