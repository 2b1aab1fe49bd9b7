// The running actors: those that are always there, and then the lineages of all lanes in one order.

import { get } from "../api.js";
import { h, withFields } from "../dom.js";
import { count, plural, span } from "../format.js";
import { go, to } from "../links.js";
import { meter } from "../parts/charts.js";
import { card, choice, heading, pager, remark, table } from "../parts/widgets.js";
import { getLanes } from "../queries.js";

/** @typedef {import("../types.js").Actor} Actor */
/** @typedef {import("../parts/widgets.js").Column<Actor> & {by?: string}} Column `by` is how it sorts. */

const pageSize = 50;

/** @param {Actor} actor */
function name(actor) {
  const link = h("a", { href: to.actor(actor), "data-row": true }, actor.key ?? actor.lane ?? actor.kind);
  return h(
    "span.row",
    {},
    link,
    actor.lane && h("span.tag", {}, actor.kind === "lane" ? "lane" : actor.lane),
  );
}

/** @param {Actor[]} actors Among which is the busiest. @returns {Column[]} */
function columns(actors) {
  const most = Math.max(1, ...actors.map(({ handled }) => handled));
  return [
    { title: "Actor", by: "key", cell: name, class: "text name" },
    { title: "Mailbox", by: "mailbox", cell: (a) => count(a.mailbox), class: "number" },
    { title: "Handled", by: "handled", cell: (a) => count(a.handled), class: "number" },
    { title: "Against the busiest", cell: (a) => meter(a.handled / most, "processing"), class: "bar wide" },
    { title: "Restarts", by: "restarts", cell: (a) => count(a.restarts), class: "number wide" },
    { title: "Idle", by: "idle", cell: (a) => span(a.idle_ms), class: "number muted wide" },
  ];
}

/** @param {Column} column @param {Record<string, string>} query @returns {Column} */
function sortable(column, query) {
  const { by } = column;
  if (!by) return column;
  return {
    ...column,
    title: h("a", { href: to.actors({ lane: query.lane, sort: by }) }, column.title),
    sort: by !== (query.sort ?? "mailbox") ? undefined : by === "key" ? "ascending" : "descending",
  };
}

/** @type {import("../types.js").View} */
export async function actorsView(query) {
  const { lane, sort, cursor } = query;
  /** @param {import("../api.js").Query} which @returns {Promise<import("../types.js").ActorPage>} */
  const page = (which) => get("actors", { lane, ...which });
  const [lanes, { actors, lineages, next }, busiest] = await Promise.all([
    getLanes(),
    page({ sort, cursor, limit: pageSize }),
    page({ kind: "lineage", sort: "handled", limit: 1 }),
  ]);
  const names = lanes.map((each) => each.name);
  const onsubmit = withFields((fields) => go(to.actors({ ...fields, sort })));
  const standing = actors.filter(({ kind }) => kind !== "lineage");
  const listed = actors.filter(({ kind }) => kind === "lineage");
  const sorting = columns([...busiest.actors, ...listed]).map((column) => sortable(column, query));
  const summary = `${plural(lineages, "lineage actor")} running. An idle one stops, and starts again when it is needed.`;
  const content = [
    heading("Actors", summary, h("form", { onsubmit }, choice("lane", "Any lane", names, lane))),
    card("Always running", table(columns(standing), standing, to.actor)),
    card("Lineages", [
      table(sorting, listed, to.actor),
      listed.length === 0 && remark("None just now."),
      pager(to.actors, query, next),
    ]),
  ];
  return { title: "Actors", content };
}
