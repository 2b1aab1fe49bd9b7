// A lane's figures and charts.

import { h } from "../dom.js";
import { count, span } from "../format.js";
import { to } from "../links.js";
import { chart, chartValues } from "./charts.js";
import { figure, states } from "./widgets.js";

/** @typedef {import("../types.js").Lane} Lane */
/** @typedef {import("../types.js").Activity} Activity */

/** The events that end an attempt or an item, with their labels and tones. @param {Lane} lane */
function outcomes({ kind }) {
  return /** @type {const} */ ([
    ["completed", kind === "publication" ? "published" : "completed", "completed"],
    ["skipped", "skipped", "skipped"],
    ["superseded", "superseded", "superseded"],
    ["deduplicated", "deduplicated", "deduplicated"],
    ["retried", "retried", "retryable"],
    ["failed", "failed", "failed"],
  ]);
}

/** Each item counts once, by how it stands, so the first figure is the sum of the others.
 * @param {Lane} lane */
export function itemFigures({ kind, depth, ended: { saved, completed, skipped, failed } }) {
  const finished = saved + completed + skipped + failed;
  const unfinished = depth.pending + depth.processing + depth.retryable + depth.parked;
  const share = `${Math.round((100 * saved) / finished)}% of finished items`;
  return h(
    "div.figures",
    {},
    figure("Items", count(finished + unfinished), "ever, each counted once"),
    figure("Runs saved", count(saved), saved > 0 ? share : "none yet", "saved"),
    figure(kind === "publication" ? "Published" : "Completed", count(completed), "ran to the end"),
    skipped > 0 && figure("Skipped", count(skipped), "had nothing to do, or were a stranger's"),
    figure("Failed", count(failed), "given up on or cancelled"),
    figure("Unfinished", count(unfinished), "waiting, running or parked"),
  );
}

/** @param {Lane} lane */
export function eventTotals(lane) {
  const { totals } = lane;
  /** @param {number} total @param {string} label */
  const entry = (total, label) => h("span", {}, h("b", {}, count(total)), ` ${label}`);
  return h(
    "p.legend.events",
    {},
    h("span", {}, "Events, where an item can count more than once:"),
    entry(totals.queued, "queued"),
    entry(totals.reopened, "reopened"),
    outcomes(lane).map(([total, label]) => entry(totals[total], label)),
  );
}

/** @param {Lane} lane */
export function depths({ name, depth, oldest_ready_ms }) {
  const rows = states.map((state) =>
    h(
      depth[state] > 0 ? "a" : "a.muted",
      { href: to.items({ lane: name, state }) },
      h("span", { class: `dot ${state}` }, state),
      h("b", {}, count(depth[state])),
    ),
  );
  const oldest = h("b", {}, oldest_ready_ms ? span(oldest_ready_ms) : "none");
  return h("div.depths", {}, h("span.label", {}, "In the store"), rows, h("div", {}, "Oldest ready", oldest));
}

/** @param {Lane} lane @param {Activity} activity */
export function charts(lane, activity) {
  const { totals, waiting } = activity;
  const ended = outcomes(lane).map(([total, label, tone]) => ({ label, tone, values: totals[total] }));
  const per = `per ${span(activity.step_ms)}`;
  const queued = { label: "queued", tone: "processing", values: totals.queued };
  const peaks = { label: "waiting", tone: "pending", values: waiting };
  return [
    h(
      "div.charts",
      {},
      chart(`Outcomes ${per}`, ended, activity),
      chart(`Queued ${per}`, [queued], activity),
      chart(`Most waiting ${per}`, [peaks], activity),
    ),
    chartValues([queued, ...ended, peaks], activity),
  ];
}
