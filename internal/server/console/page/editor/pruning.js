// What each step of pruning left of a query's scans, from the rows of hudi_explain.

import { badge, bar, card, faint, grid, h, note } from "../dom.js";
import { count } from "../format.js";

/** @import {Row} from "../api.js" */

/** @param {Row[]} steps */
export const pruningCard = (steps) => steps.length > 0 && card("Pruning", null, [...Map.groupBy(steps, (step) => step.scan).values()].map(funnel));

/** @param {Row[]} scan */
function funnel(scan) {
  const total = scan.find((step) => step.step === "total"), title = h("h3", {}, scan[0].table_name);
  // A scan of changes has no counts, nor has one under a row filter.
  if (!total) return h("div", { class: "funnel" }, title, scan.map((step) => note(step.detail)));

  /** @param {string} title @param {string} unit @param {string} tone @param {string} [whole] @returns {import("../dom.js").GridColumn<Row>[]} */
  function stage(title, unit, tone, whole) {
    const most = Math.max(Number(whole ?? 1), ...scan.map((step) => Number(step[unit])));
    return [
      { title, class: "number", cell: (step) => (step[unit] ? count(step[unit]) : faint("not listed")) },
      { title: "", class: "stage", cell: (step) => bar(most, [Number(step[unit]), tone]) },
    ];
  }
  return h("div", { class: "funnel" },
    h("div", { class: "title" }, title, badge(total.detail, "accent")),
    grid([
      { title: "Step", class: "name", cell: (step) => (step.detail.startsWith("not used") ? faint(step.step) : step.step) },
      ...stage("Partitions left", "partitions", "violet", scan[0].detail.match(/of (\d+) partitions$/)?.[1]),
      ...stage("Files left", "slices", "base", total.detail.match(/(\d+) files (?:ruled out|left)$/)?.[1]),
      { title: "Detail", class: "wide", cell: (step) => (step.detail.startsWith("not used") ? faint(step.detail) : step.detail) },
    ], scan.filter((step) => step !== total)));
}
