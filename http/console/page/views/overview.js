// Each lane at a glance.

import { get, ifRefused, lanePath } from "../api.js";
import { h } from "../dom.js";
import { span } from "../format.js";
import { to } from "../links.js";
import { buttons } from "../parts/action.js";
import { retryAllAction } from "../parts/bulk-actions.js";
import { firstSteps } from "../parts/first-steps.js";
import { downtimeBanner, recoveryBanners, refusalBanners, writerBanners } from "../parts/intake.js";
import { laneTools } from "../parts/lane-actions.js";
import { laneBanners } from "../parts/lane-banners.js";
import { charts, depths, eventTotals, itemFigures } from "../parts/totals.js";
import { badge, card, heading, itemTable, remark, switcher, table, timeAgo } from "../parts/widgets.js";
import { findItems, getLanes, getTurnedAway } from "../queries.js";

/** @typedef {import("../types.js").Lane} Lane */

const periods = ["5m", "1h", "24h", "7d"];
const latestItems = 8;
/** Older downtime shows in the charts, and where a push is missed. */
const recentDowntimeMs = 3600 * 1000;

/** @param {Lane} lane @param {string} period */
async function figuresOf(lane, period) {
  if (Object.values({ ...lane.depth, ...lane.totals }).every((n) => n === 0))
    return remark("Nothing has been queued yet.");
  /** @type {import("../types.js").Activity} */
  const activity = await get(lanePath(lane.name, "activity"), { period });
  return [itemFigures(lane), eventTotals(lane), h("div.trends", {}, depths(lane), charts(lane, activity))];
}

/** @param {Lane} lane @param {Lane[]} lanes @param {string} period */
async function laneCard(lane, lanes, period) {
  const { name } = lane;
  const link = h("a", { href: to.items({ lane: name }), "data-row": true }, name);
  const retryAll = lane.configured && lane.depth.failed > 0 && retryAllAction({ lane: name }, `in ${name}`);
  return h(
    "section.card.lane",
    { "data-key": `lane ${name}`, "aria-label": `Lane ${name}` },
    h(
      "header",
      {},
      h("h2", {}, link, h("span.tag", {}, lane.kind), lane.paused && badge("paused")),
      buttons(retryAll, laneTools(lane)),
    ),
    laneBanners(lane, lanes),
    await figuresOf(lane, period),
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
export async function overviewView({ period = "5m" }, server) {
  const [{ nodes }, lanes, latest, turnedAway] = await Promise.all([
    /** @type {Promise<{nodes: import("../types.js").Node[]}>} */ (get("nodes")).catch(
      ifRefused(() => ({ nodes: [] })),
    ),
    getLanes(),
    findItems({}, latestItems),
    getTurnedAway(),
  ]);
  const options = periods.map((text) => ({
    text,
    href: to.overview({ period: text }),
    chosen: text === period,
  }));
  const content = [
    heading("Overview", null, switcher("Period of the charts", options)),
    refusalBanners(turnedAway),
    recoveryBanners(server.sources),
    writerBanners(server.sources),
    downtimeBanner(server.downtime.filter(({ until }) => Date.now() - Date.parse(until) < recentDowntimeMs)),
    firstSteps(server, lanes, turnedAway, latest.items[0]),
    await Promise.all(lanes.map((lane) => laneCard(lane, lanes, period))),
    nodes.length > 0 &&
      card(
        "Nodes",
        table(nodeColumns, nodes, (node) => `${node.advertise} ${node.started_at}`),
      ),
    latest.items.length > 0 &&
      card("Latest arrivals", itemTable(latest.items), h("a", { href: to.items() }, "All items")),
  ];
  return { title: "Overview", content };
}
