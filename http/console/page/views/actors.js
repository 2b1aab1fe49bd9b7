// The tree of running actors.

import { get, getLanes } from "../api.js";
import { h, withFields } from "../dom.js";
import { count, plural, span } from "../format.js";
import { go, to } from "../links.js";
import { meter } from "../parts/charts.js";
import { choice, heading, pager, table } from "../parts/widgets.js";

/** @typedef {import("../types.js").Actor} Actor */

const pageSize = 50;

/** Each lane, followed by its lineages on this page. @param {Actor[]} actors */
function asTree(actors) {
  const under = (/** @type {Actor} */ parent) =>
    actors.filter(({ kind, lane }) => kind === "lineage" && parent.kind === "lane" && lane === parent.lane);
  return actors.filter(({ kind }) => kind !== "lineage").flatMap((actor) => [actor, ...under(actor)]);
}

/** @param {Actor} actor */
function name(actor) {
  const link = h("a", { href: to.actor(actor), "data-row": true }, actor.key ?? actor.lane ?? actor.kind);
  if (actor.kind === "lineage") return h("span.branch", {}, link);
  return [h("b", {}, link), actor.kind === "lane" && [" ", h("span.tag", {}, "lane")]];
}

/** @param {Record<string, string>} query @param {Actor[]} actors
 * @returns {import("../parts/widgets.js").Column<Actor>[]} */
function columns(query, actors) {
  /** @param {string} title @param {string} sort */
  const sortable = (title, sort) => ({
    title: h("a", { href: to.actors({ ...query, sort, cursor: null }) }, title),
    sort: sort !== (query.sort ?? "mailbox") ? undefined : sort === "key" ? "ascending" : "descending",
  });
  const most = Math.max(1, ...actors.map(({ kind, handled }) => (kind === "lineage" ? handled : 0)));
  return [
    { ...sortable("Actor", "key"), cell: name, class: "text" },
    { ...sortable("Mailbox", "mailbox"), cell: (a) => count(a.mailbox), class: "number" },
    { ...sortable("Handled", "handled"), cell: (a) => count(a.handled), class: "number" },
    {
      title: "",
      cell: (a) => a.kind === "lineage" && meter(a.handled / most, "processing"),
      class: "bar wide",
    },
    { ...sortable("Restarts", "restarts"), cell: (a) => count(a.restarts), class: "number wide" },
    { ...sortable("Idle", "idle"), cell: (a) => span(a.idle_ms), class: "number muted wide" },
  ];
}

/** @type {import("../types.js").View} */
export async function actorsView(query) {
  const { lane, sort, cursor } = query;
  const [lanes, { actors, lineages, next }] = await Promise.all([
    getLanes(),
    /** @type {Promise<import("../types.js").ActorPage>} */ (
      get("actors", { lane, sort, cursor, limit: pageSize })
    ),
  ]);
  const filter = h(
    "form",
    { onsubmit: withFields((fields) => go(to.actors({ ...fields, sort }))), "data-key": location.hash },
    choice(
      "lane",
      "Any lane",
      lanes.map((each) => each.name),
      lane,
    ),
  );
  const summary = `${plural(lineages, "lineage actor")} running. An idle one stops, and starts again when it is needed.`;
  const content = [
    heading("Actors", summary, filter),
    h("section.card", {}, table(columns(query, actors), asTree(actors)), pager(to.actors, query, next)),
  ];
  return { title: "Actors", content };
}
