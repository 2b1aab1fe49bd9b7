// Each lane at a glance.

import { get, getLanes, lanePath } from "../api.js";
import { h } from "../dom.js";
import { count, span } from "../format.js";
import { to } from "../links.js";
import { laneActions } from "../parts/actions.js";
import { chart } from "../parts/charts.js";
import { badge, card, empty, figure, heading, itemTable, states, table, timeAgo } from "../parts/widgets.js";

/** @typedef {import("../types.js").Lane} Lane */
/** @typedef {import("../types.js").Activity} Activity */

const periods = ["5m", "1h"];
const latestItems = 8;

/** @param {Lane} lane */
function doneLabel({ kind }) {
  return kind === "publication" ? "Published" : "Completed";
}

/** @param {Lane} lane */
function totals(lane) {
  const { queued, completed, superseded, deduplicated, retried, failed } = lane.totals;
  const saved = superseded + deduplicated;
  const share = `${Math.round((100 * saved) / (saved + completed + failed))}% of all finished work`;
  return h(
    "div.figures",
    {},
    figure("Runs saved", count(saved), saved > 0 ? share : "none yet", "saved"),
    figure(doneLabel(lane), count(completed), `of ${count(queued)} queued`, "completed"),
    figure("Superseded", count(superseded), "by something newer", "superseded"),
    figure("Deduplicated", count(deduplicated), "same result again", "deduplicated"),
    figure("Retried", count(retried), "attempts repeated", "retryable"),
    figure("Failed", count(failed), "given up on", "failed"),
  );
}

/** @param {Lane} lane */
function depths({ name, depth, oldest_ready_ms }) {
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
function charts(lane, activity) {
  const { totals, waiting } = activity;
  const ended = [
    { label: doneLabel(lane).toLowerCase(), tone: "completed", values: totals.completed },
    { label: "superseded", tone: "superseded", values: totals.superseded },
    { label: "deduplicated", tone: "deduplicated", values: totals.deduplicated },
    { label: "retried", tone: "retryable", values: totals.retried },
    { label: "failed", tone: "failed", values: totals.failed },
  ];
  const per = `per ${span(activity.step_ms)}`;
  return h(
    "div.charts",
    {},
    chart(`Outcomes ${per}`, ended, activity),
    chart(`Queued ${per}`, [{ label: "queued", tone: "processing", values: totals.queued }], activity),
    chart("Waiting", [{ label: "waiting", tone: "pending", values: waiting }], activity),
  );
}

/** @param {Lane} lane */
function firstSteps({ kind, name }) {
  const command = kind === "publication" ? "headway publish --help" : "headway send --help";
  return empty("Nothing has arrived yet", [`To put something in ${name}, see `, h("code", {}, command), "."]);
}

/** @param {Lane} lane @param {string} period */
async function laneCard(lane, period) {
  const used = Object.values({ ...lane.depth, ...lane.totals }).some((n) => n > 0);
  /** @type {Activity | null} */
  const activity = used ? await get(lanePath(lane.name, "activity"), { period }) : null;
  const name = h("a", { href: to.items({ lane: lane.name }), "data-row": true }, lane.name);
  return h(
    "section.card.lane",
    { "data-key": lane.name, "aria-label": `Lane ${lane.name}` },
    h(
      "header",
      {},
      h("h2", {}, name, h("span.tag", {}, lane.kind), lane.paused && badge("paused")),
      laneActions(lane),
    ),
    lane.outage &&
      h(
        "p.outage",
        {},
        h("span.badge.failed", {}, "bot away"),
        " It went ",
        timeAgo(lane.outage.since),
        `: ${lane.outage.cause}`,
      ),
    activity ? [totals(lane), h("div.trends", {}, depths(lane), charts(lane, activity))] : firstSteps(lane),
  );
}

/** @type {Record<string, string>} */
const roleTones = { active: "completed", lost: "failed" };

/** @type {import("../parts/widgets.js").Column<import("../types.js").Node>[]} */
const nodeColumns = [
  { title: "Node", cell: ({ advertise }) => advertise, class: "text" },
  { title: "Role", cell: ({ role }) => h("span", { class: `badge ${roleTones[role] ?? "parked"}` }, role) },
  { title: "Version", cell: ({ version }) => version, class: "wide" },
  { title: "Started", cell: (node) => timeAgo(node.started_at), class: "number muted wide" },
  { title: "Last seen", cell: (node) => `${span(node.seen_ms)} ago`, class: "number muted" },
];

/** @type {import("../types.js").View} */
export async function overviewView({ period = "5m" }) {
  const [{ nodes }, lanes, latest] = await Promise.all([
    /** @type {Promise<{nodes: import("../types.js").Node[]}>} */ (get("nodes")).catch(() => ({ nodes: [] })),
    getLanes(),
    /** @type {Promise<import("../types.js").ItemPage>} */ (get("items", { limit: latestItems })),
  ]);
  const switcher = periods.map((each) =>
    h("a", { href: to.overview({ period: each }), "aria-current": each === period && "page" }, each),
  );
  const content = [
    heading("Overview", null, h("nav.switcher", { "aria-label": "Period of the charts" }, switcher)),
    await Promise.all(lanes.map((lane) => laneCard(lane, period))),
    nodes.length > 0 && card("Nodes", table(nodeColumns, nodes)),
    latest.items.length > 0 &&
      card("Latest arrivals", itemTable(latest.items), h("a", { href: to.items() }, "All items")),
  ];
  return { title: "Overview", content };
}
