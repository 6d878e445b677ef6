// A picture of the timeline: a lane for each kind of action, and a mark for each instant.

import { card, choices, h, later, note, svg } from "./dom.js";
import { edit, firstRows } from "./editor.js";
import { duration, instantText, instantTime, plural } from "./format.js";

const maxInstants = 200;
const laneHeight = 30, margin = 14;

// An instant goes to the first lane that matches its action and operation.
const lanes = [
  { label: "Compaction", tone: "logs", order: 1, pattern: /compact/i },
  { label: "Clustering", tone: "violet", order: 2, pattern: /cluster/i },
  { label: "Writes", tone: "base", order: 0, pattern: /commit/ },
  { label: "Cleaning", tone: "green", order: 3, pattern: /clean/ },
  { label: "Rollbacks", tone: "red", order: 4, pattern: /rollback|restore/ },
  { label: "Other", tone: "grey", order: 5, pattern: /./ },
];

export function timelineCard(table, ask) {
  const loading = ask(`SELECT requested, completed, action, state, operation FROM hudi_timeline(${table.text})
    ORDER BY requested DESC LIMIT ${maxInstants}`).then((rows) => rows.reverse());
  const draw = (spacing) => later(loading.then((instants) => (instants.length ? picture(table, instants, spacing === "To scale") : note("The timeline is empty."))));
  const body = h("div", {}, draw("In order"));
  return card("Timeline", choices(["In order", "To scale"], (spacing) => body.replaceChildren(draw(spacing))), body);
}

function summary({ requested, completed, action, state, operation }) {
  const took = completed ? instantTime(completed) - instantTime(requested) : NaN;
  return [instantText(requested), action, operation?.toLowerCase(), took >= 0 ? `took ${duration(took)}` : state].filter(Boolean).join(" · ");
}

// positions gives each instant's place between 0 and 1.
function positions(instants, toScale) {
  const times = instants.map((instant) => instantTime(instant.requested));
  const first = times.find(Number.isFinite), span = times.at(-1) - first;
  if (toScale && span > 0) return times.map((time) => (time - first) / span || 0);
  return instants.map((_, i) => (instants.length > 1 ? i / (instants.length - 1) : 0.5));
}

function picture(table, instants, toScale) {
  const laneOf = (instant) => lanes.find((lane) => lane.pattern.test(`${instant.action} ${instant.operation}`));
  const used = [...new Set(instants.map(laneOf))].sort((a, b) => a.order - b.order);
  const y = (lane) => laneHeight * (used.indexOf(lane) + 0.5);
  const places = positions(instants, toScale);
  const x = (i) => `${1 + 98 * places[i]}%`;
  const height = laneHeight * used.length;
  const amount = instants.length === maxInstants ? `The latest ${maxInstants} instants` : plural(instants.length, "instant");
  const hint = `${amount}. Hollow marks are unfinished. Click a write to query the table as it was then.`;
  const caption = note(hint);

  const mark = (instant, i) => {
    const lane = laneOf(instant), done = instant.state === "completed";
    const tell = () => (caption.textContent = summary(instant));
    const travel = () => edit(firstRows(table, instant.requested));
    const link = done && lane.order <= 2 && { role: "link", onclick: travel, onkeydown: (event) => event.key === "Enter" && travel() };
    return svg("circle", {
      cx: x(i), cy: y(lane), r: instants.length > 80 ? 4 : 6.5, class: `${lane.tone} ${done ? "" : "pending"}`,
      tabindex: 0, role: "img", "aria-label": summary(instant), onpointerenter: tell, onfocus: tell, ...link,
    });
  };
  const tick = (i, anchor) => svg("text", { x: x(i), y: height + margin, "text-anchor": anchor }, instantText(instants[i].requested));
  const last = instants.length - 1;
  return [
    h("div", { class: "timeline", onpointerleave: () => (caption.textContent = hint) },
      h("div", {}, used.map((lane) => h("div", { style: { lineHeight: `${laneHeight}px` } }, lane.label))),
      svg("svg", { height: height + margin + 4 },
        used.map((lane) => svg("line", { x1: 0, x2: "100%", y1: y(lane), y2: y(lane) })),
        instants.map(mark),
        last > 0 ? [tick(0, "start"), tick(last, "end")] : tick(0, "middle"))),
    caption,
  ];
}
