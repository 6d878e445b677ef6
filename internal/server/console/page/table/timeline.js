// A picture of the timeline: a lane for each kind of action, and a mark for each instant.

import { card, choices, h, later, note, svg } from "../dom.js";
import { duration, instantText, instantTime, plural } from "../format.js";
import { commitLink, latestInstants, maxInstants } from "./instants.js";

/** @import {Row} from "../api.js" */

const laneHeight = 30;

/** An instant goes to the first lane that matches its action and operation. */
const lanes = [
  { label: "Compaction", tone: "logs", order: 1, pattern: /compact/i },
  { label: "Clustering", tone: "violet", order: 2, pattern: /cluster/i },
  { label: "Writes", tone: "base", order: 0, pattern: /commit/ },
  { label: "Cleaning", tone: "green", order: 3, pattern: /clean/ },
  { label: "Rollbacks", tone: "red", order: 4, pattern: /rollback|restore/ },
];
const otherLane = { label: "Other", tone: "grey", order: 5, pattern: /./ };

/** @param {Row} instant */
const laneOf = (instant) => lanes.find((lane) => lane.pattern.test(`${instant.action} ${instant.operation}`)) ?? otherLane;

/** @param {import("./view.js").Subject} subject */
export function timelineCard(subject) {
  const loading = latestInstants(subject, "true", "requested").then((rows) => rows.reverse());
  const draw = (/** @type {string} */ spacing) =>
    later(loading.then((instants) => (instants.length ? picture(subject.table, instants, spacing === "To scale") : note("The timeline is empty."))));
  const body = h("div", {}, draw("In order"));
  return card("Timeline", choices(["In order", "To scale"], (spacing) => body.replaceChildren(draw(spacing))), body);
}

/** @param {Row} instant */
function summary({ requested, completed, action, state, operation }) {
  const took = completed ? instantTime(completed) - instantTime(requested) : NaN;
  return [instantText(requested), action, operation.toLowerCase(), took >= 0 ? `took ${duration(took)}` : state].filter(Boolean).join(" · ");
}

/** Gives each instant's place between 0 and 1. @param {Row[]} instants @param {boolean} toScale */
function positions(instants, toScale) {
  const times = instants.map((instant) => instantTime(instant.requested));
  const first = times.find(Number.isFinite) ?? NaN, span = times[times.length - 1] - first;
  if (toScale && span > 0) return times.map((time) => (time - first) / span || 0);
  return instants.map((_, i) => (instants.length > 1 ? i / (instants.length - 1) : 0.5));
}

/** @param {import("../catalog.js").Table} table @param {Row[]} instants @param {boolean} toScale */
function picture(table, instants, toScale) {
  const used = [...new Set(instants.map(laneOf))].sort((a, b) => a.order - b.order);
  const y = (/** @type {typeof otherLane} */ lane) => laneHeight * (used.indexOf(lane) + 0.5);
  const places = positions(instants, toScale);
  const amount = instants.length === maxInstants ? `The latest ${maxInstants} instants` : plural(instants.length, "instant");
  const hint = `${amount}, on the writer's clock. Hollow marks are unfinished. Choose a commit to see what it changed.`;
  const caption = note(hint);

  // The marks are no stops for Tab: the list of commits leads to the same pages.
  const marks = instants.map((instant, i) => {
    const lane = laneOf(instant);
    const mark = svg("circle", {
      cx: `${1 + 98 * places[i]}%`, cy: y(lane), r: instants.length > 80 ? 4 : 6.5, class: `${lane.tone} ${instant.state === "completed" ? "" : "pending"}`,
      role: "img", "aria-label": summary(instant), onpointerenter: () => (caption.textContent = summary(instant)),
    });
    return instant.is_commit === "true" ? svg("a", { href: commitLink(table, instant), tabindex: -1 }, mark) : mark;
  });
  const ends = [...new Set([instants[0], instants[instants.length - 1]])];
  return [
    h("div", { class: "timeline", onpointerleave: () => (caption.textContent = hint) },
      h("div", {}, used.map((lane) => h("div", { style: { lineHeight: `${laneHeight}px` } }, lane.label))),
      svg("svg", { height: laneHeight * used.length }, used.map((lane) => svg("line", { x1: 0, x2: "100%", y1: y(lane), y2: y(lane) })), marks),
      h("div", { class: "ends" }, ends.map((instant) => h("time", {}, instantText(instant.requested))))),
    caption,
  ];
}
