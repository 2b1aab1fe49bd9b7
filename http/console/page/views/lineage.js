// One key's story: what arrived, what ran, and what was superseded by what. The sentences are the
// server's, since only the rules know.

import { get, lanePath } from "../api.js";
import { h } from "../dom.js";
import { count } from "../format.js";
import { to } from "../links.js";
import { buttons } from "../parts/action.js";
import { explanations, resultLinks, sentence, toneOf, trail } from "../parts/history.js";
import { ignoredCard, ignoredSentence } from "../parts/ignored.js";
import { downtimeBanner } from "../parts/intake.js";
import { itemActions } from "../parts/item-actions.js";
import { remedy } from "../parts/lane-actions.js";
import { card, commit, heading, pager, remark, stateOf, states, subject, timeAgo } from "../parts/widgets.js";
import { cursorAt } from "../queries.js";

/** @typedef {import("../dom.js").Content} Content */
/** @typedef {import("../types.js").Item} Item */
/** @typedef {import("../types.js").Lineage} Lineage */

/** The cursor of the first page, where a link that names an item would lead to the page that has it. */
const firstPage = "first";

/** @param {string} tone @param {Content} question @param {Content} said @param {Content} [tools] */
function answer(tone, question, said, tools) {
  const text = h("div", {}, h("span.muted", {}, question), said);
  return h("section", { class: `verdict ${tone}`, "aria-label": "Answer" }, text, tools);
}

/** The answer first, about the item that was asked for, or else about the latest push.
 * @param {Lineage} lineage @param {string} asked */
function verdict({ focus, ignored, paused }, asked) {
  if (asked && focus?.id !== asked) {
    const gone = "This lineage does not have it. A finished item is removed after its lane's retention.";
    return answer("parked", `You asked about item ${asked}`, h("p", {}, gone));
  }
  const push = ignored.find((trace) => trace.push);
  const isLater = push && (!focus || (push.at > focus.received_at && push.head !== focus.head));
  if (!asked && isLater) return answer("parked", "Latest", h("p", {}, ignoredSentence(push)));
  if (!focus) return null;
  const question = [asked ? "You asked about " : "Latest: ", subject(focus), " ", commit(focus.head)];
  const said = [h("p", {}, focus.why && sentence(focus.why, focus)), ...resultLinks(focus)];
  return answer(toneOf(focus), question, said, buttons(remedy(focus, paused)));
}

/** @param {Item} item @param {boolean} asked */
function entry(item, asked) {
  return h(
    "li",
    { class: item.state, "data-key": item.id, "aria-current": asked && "true" },
    h(
      "div.title",
      {},
      stateOf(item),
      h("a", { href: to.item(item.id), "data-row": true }, subject(item)),
      commit(item.head),
      item.role && item.role !== "replaceable" && h("span.tag", {}, item.role),
      h("span.muted", {}, `item ${item.id} · `, timeAgo(item.received_at)),
      item.output_attempts && h("a.more", { href: to.item(item.id), "data-key": "output" }, "Output"),
      itemActions(item),
    ),
    explanations(item),
    trail(item),
  );
}

/** @param {Item[]} items @param {boolean} paged */
function tally(items, paged) {
  const counts = states.map((state) => ({ state, n: items.filter((item) => item.state === state).length }));
  const present = counts.filter(({ n }) => n > 0);
  return h(
    "span.legend",
    {},
    paged && h("span", {}, "On this page:"),
    ...present.map(({ state, n }) => h("span", { class: `dot ${state}` }, `${count(n)} ${state}`)),
  );
}

/** The page that the cursor names. Without one, it is a page that has the item asked for.
 * @param {string} lane @param {{key: string, item: string, cursor: string}} query
 * @returns {Promise<{lineage: Lineage, cursor: string}>} */
async function pageOf(lane, query) {
  const { item } = query;
  const cursor = query.cursor === firstPage ? "" : query.cursor;
  /** @type {Lineage} */
  const lineage = await get(lanePath(lane, "lineage"), { ...query, cursor });
  const furtherBack =
    !query.cursor && lineage.focus?.id === item && !lineage.items.some(({ id }) => id === item);
  return furtherBack ? pageOf(lane, { ...query, cursor: cursorAt(item) }) : { lineage, cursor };
}

/** @type {import("../types.js").View} */
export async function lineageView({ lane = "", key = "", item: asked = "", cursor: given = "" }) {
  const { lineage, cursor } = await pageOf(lane, { key, item: asked, cursor: given });
  const { items, fence } = lineage;
  const about = [
    "Lane ",
    h("a", { href: to.items({ lane }) }, lane),
    fence && ` · fence at revision ${fence.lease_revision}, generation ${fence.claim_generation}`,
  ];
  const timeline = h("ol.timeline", {}, ...items.map((item) => entry(item, item.id === asked)));
  const page = (/** @type {import("../api.js").Query} */ query) =>
    to.lineage({ lane, key }, asked, query.cursor ?? (asked && firstPage));
  const content = [
    heading(key, about, h("a.button", { href: to.actor({ kind: "lineage", lane, key }) }, "Open its actor")),
    verdict(lineage, asked),
    downtimeBanner(lineage.downtime),
    card(
      "Timeline, newest first",
      [
        cursor && remark("Newer items are on the first page."),
        timeline,
        pager(page, { cursor }, lineage.next),
      ],
      tally(items, Boolean(cursor || lineage.next)),
    ),
    ignoredCard(lineage.ignored),
  ];
  return { title: key, content };
}
