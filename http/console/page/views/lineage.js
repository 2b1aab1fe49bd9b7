// One key's story: what arrived, what ran, and what was superseded by what. The sentences are the
// server's, since only the rules know.

import { get, lanePath } from "../api.js";
import { h } from "../dom.js";
import { count } from "../format.js";
import { to } from "../links.js";
import { itemActions, pauseAction } from "../parts/actions.js";
import { explanations, sentence, trail } from "../parts/history.js";
import { badge, card, commit, heading, pager, states, subject, timeAgo } from "../parts/widgets.js";

/** @typedef {import("../types.js").Item} Item */
/** @typedef {import("../types.js").Lineage} Lineage */

/** The answer first. @param {Lineage} lineage @param {Item} item @param {boolean} asked */
function verdict(lineage, item, asked) {
  const name = [asked ? "You asked about " : "Latest: ", subject(item), " ", commit(item.head)];
  return h(
    "section",
    { class: `verdict ${item.state}`, "aria-label": "Answer" },
    h("div", {}, h("span.muted", {}, name), h("p", {}, item.why && sentence(item.why, item))),
    lineage.paused && pauseAction({ name: lineage.lane, paused: true }),
  );
}

/** @param {Item} item @param {boolean} asked */
function entry(item, asked) {
  return h(
    "li",
    { class: item.state, "data-key": item.id, "aria-current": asked && "true" },
    h(
      "div.title",
      {},
      badge(item.state),
      h("a", { href: to.item(item.id), "data-row": true }, subject(item)),
      commit(item.head),
      item.role && item.role !== "replaceable" && h("span.tag", {}, item.role),
      h("span.muted", {}, `item ${item.id} · `, timeAgo(item.received_at)),
      itemActions(item),
    ),
    explanations(item),
    trail(item),
  );
}

/** @param {Item[]} items */
function tally(items) {
  const counts = states.map((state) => ({ state, n: items.filter((item) => item.state === state).length }));
  const present = counts.filter(({ n }) => n > 0);
  return h(
    "span.legend",
    {},
    ...present.map(({ state, n }) => h("span", { class: `dot ${state}` }, `${count(n)} ${state}`)),
  );
}

/** @type {import("../types.js").View} */
export async function lineageView({ lane = "", key = "", item: asked = "", cursor = "" }) {
  /** @type {Lineage} */
  const lineage = await get(lanePath(lane, "lineage"), { key, item: asked, cursor });
  const { items, focus, fence } = lineage;
  const about = [
    "Lane ",
    h("a", { href: to.items({ lane }) }, lane),
    fence && ` · fence at revision ${fence.lease_revision}, generation ${fence.claim_generation}`,
  ];
  const timeline = h("ol.timeline", {}, ...items.map((item) => entry(item, item.id === asked)));
  const page = (/** @type {import("../api.js").Query} */ query) =>
    to.lineage({ lane, key }, undefined, query.cursor);
  const content = [
    heading(key, about, h("a.button", { href: to.actor({ kind: "lineage", lane, key }) }, "Open its actor")),
    focus && verdict(lineage, focus, focus.id === asked),
    card("Timeline, newest first", [timeline, pager(page, { cursor }, lineage.next)], tally(items)),
  ];
  return { title: key, content };
}
