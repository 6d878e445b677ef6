// The text of the editor, in CodeMirror.

import { h } from "../dom.js";
import * as cm from "../lib/codemirror.js";
import { completeNames } from "./complete.js";
import { dialects } from "./dialects.js";
import * as tabs from "./tabs.js";

const highlighting = cm.HighlightStyle.define([
  { tag: cm.tags.keyword, color: "var(--keyword)" },
  { tag: [cm.tags.typeName, cm.tags.standard(cm.tags.name)], color: "var(--accent)" },
  { tag: cm.tags.string, color: "var(--ok)" },
  { tag: [cm.tags.number, cm.tags.bool, cm.tags.null], color: "var(--warn)" },
  { tag: cm.tags.comment, color: "var(--faint)", fontStyle: "italic" },
]);

const theme = cm.EditorView.theme({
  "&": { maxHeight: "45vh" },
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { font: "var(--editor-font)" },
  ".cm-content, .cm-gutter": { minHeight: "132px" },
  ".cm-content": { padding: "12px 0", caretColor: "var(--text)" },
  ".cm-gutters": { padding: "0 4px 0 8px", border: "none", backgroundColor: "var(--card)", color: "var(--faint)" },
  ".cm-placeholder": { color: "var(--faint)" },
  "&.cm-focused .cm-matchingBracket": { backgroundColor: "var(--line)" },
  ".cm-tooltip": { overflow: "hidden", border: "1px solid var(--line)", borderRadius: "8px", backgroundColor: "var(--card)", boxShadow: "var(--shadow)" },
  ".cm-tooltip.cm-tooltip-autocomplete > ul": { maxHeight: "16em", font: "var(--value-font)" },
  ".cm-tooltip.cm-tooltip-autocomplete > ul > li": { display: "flex", justifyContent: "space-between", gap: "24px", padding: "4px 10px" },
  ".cm-tooltip.cm-tooltip-autocomplete > ul > li[aria-selected]": { backgroundColor: "var(--brand)", color: "#fff" },
  ".cm-tooltip.cm-tooltip-autocomplete > ul > li:hover:not([aria-selected])": { backgroundColor: "var(--page)" },
  ".cm-completionDetail": { overflow: "hidden", maxWidth: "20ch", fontStyle: "normal", textOverflow: "ellipsis", opacity: 0.7 },
  ".cm-completionMatchedText": { fontWeight: 700, textDecoration: "none" },
});

/** Left to itself, Chrome gives text that replaces a highlighted word an inline style, which the content policy reports. */
const typingOverSelection = cm.EditorView.domEventHandlers({
  beforeinput({ inputType, data }, view) {
    if (inputType !== "insertText" || data === null || view.state.selection.main.empty) return false;
    view.dispatch(view.state.replaceSelection(data), { userEvent: "input.type", scrollIntoView: true });
    return true;
  },
});

const language = new cm.Compartment();

/** @param {import("../api.js").Settings} settings */
function languageOf(settings) {
  const dialect = dialects[settings.dialect];
  const override = [completeNames(settings, cm.keywordCompletionSource(dialect, true))];
  // Nothing is selected at first, so that Enter after an alias begins a line, and does not turn the alias into a column.
  return [dialect, cm.autocompletion({ override, icons: false, selectOnOpen: false, interactionDelay: 0 })];
}

/** @param {cm.EditorView} view */
const acceptSelectedOrFirst = (view) => cm.acceptCompletion(view) || (cm.moveCompletionSelection(true)(view) && cm.acceptCompletion(view));

/** @type {WeakMap<tabs.Tab, cm.EditorState>} Each tab keeps its selection, and what can be undone. */
const states = new WeakMap();

/** @param {tabs.Tab} tab */
const newState = (tab) => cm.EditorState.create({
  doc: tab.sql,
  extensions: [
    language.of([]), theme, cm.syntaxHighlighting(highlighting), cm.lineNumbers(), cm.history(), cm.bracketMatching(), cm.EditorView.lineWrapping,
    typingOverSelection, cm.placeholder("Write a query. Ctrl+Space offers tables and columns."),
    cm.EditorView.contentAttributes.of({ "aria-label": "SQL" }),
    // Ctrl+Enter runs the statement, and Tab moves the focus unless it accepts a completion.
    cm.keymap.of([{ key: "Mod-Enter", run: () => true }, { key: "Tab", run: acceptSelectedOrFirst }, ...cm.defaultKeymap, ...cm.historyKeymap]),
    cm.EditorView.updateListener.of(({ state, docChanged }) => {
      states.set(tab, state);
      if (!docChanged) return;
      tab.sql = state.doc.toString();
      tabs.save();
    }),
  ],
});

/** @param {() => void} run @param {AbortSignal} leaving */
export function sqlInput(run, leaving) {
  const element = h("div", {
    class: "input",
    onkeydown: (event) => {
      if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
      cm.closeCompletion(view);
      run();
    },
  });
  // In a shadow root CodeMirror adopts its style sheets. Elsewhere it would need a <style> element, which the content policy forbids.
  const root = element.attachShadow({ mode: "open" }), view = new cm.EditorView({ parent: root, root });
  leaving.addEventListener("abort", () => view.destroy());
  /** @type {{tab?: tabs.Tab, settings?: tabs.Tab["settings"]}} */
  let shown = {};
  return {
    element,
    focus: () => view.focus(),
    /** Returns the selection, or else all of the text. */
    statement: () => view.state.sliceDoc(view.state.selection.main.from, view.state.selection.main.to).trim() || view.state.doc.toString(),
    /** @param {tabs.Tab} tab */
    show(tab) {
      if (shown.tab !== tab) view.setState(states.get(tab) ?? newState(tab));
      if (shown.tab !== tab || shown.settings !== tab.settings) view.dispatch({ effects: language.reconfigure(languageOf(tab.settings)) });
      shown = { tab, settings: tab.settings };
    },
  };
}
