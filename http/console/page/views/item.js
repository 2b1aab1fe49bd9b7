// One item: why it is where it is, its facts, its history and its payload.

import { get, lanePath, Problem, send } from "../api.js";
import { h } from "../dom.js";
import { indent, size } from "../format.js";
import { to } from "../links.js";
import { itemActions } from "../parts/actions.js";
import { describe, explanations } from "../parts/history.js";
import { badge, card, empty, facts, heading, subject, table, timeAgo, timeOfDay } from "../parts/widgets.js";

/** @typedef {import("../types.js").Item} Item */

/** More than this makes a page sluggish; the download has it all. */
const maxShownBytes = 256 * 1024;

/** The payload on show, so that a refresh does not fetch it again.
 * @type {{stamp: string, url: string, text: string, bytes: number} | undefined} */
let payload;

/** @param {Item} item */
async function loadPayload({ id, run_id, run_attempt }) {
  const stamp = JSON.stringify([id, run_id, run_attempt]);
  if (payload?.stamp === stamp) return payload;
  const body = await (await send(`items/${encodeURIComponent(id)}/body`)).blob();
  const start = await body.slice(0, maxShownBytes).text();
  const json = start.startsWith("payload=") ? (new URLSearchParams(start).get("payload") ?? "") : start;
  if (payload) URL.revokeObjectURL(payload.url);
  const url = URL.createObjectURL(new Blob([body], { type: "application/octet-stream" }));
  payload = { stamp, url, text: indent(json), bytes: body.size };
  return payload;
}

/** @param {Item} item */
async function payloadCard(item) {
  try {
    const { url, text, bytes } = await loadPayload(item);
    const title = bytes > maxShownBytes ? `Payload, first ${size(maxShownBytes)}` : "Payload";
    const download = h(
      "a.button",
      { href: url, download: `item-${item.id}.json` },
      `Download ${size(bytes)}`,
    );
    return card(title, h("pre.payload", { tabindex: 0 }, text), download);
  } catch (error) {
    if (!(error instanceof Problem)) throw error;
    return card("Payload", empty("It cannot be read", error.message));
  }
}

/** @param {Item} item */
function itemFacts(item) {
  const code = (/** @type {string | undefined} */ text) => text && h("code", {}, text);
  return facts([
    ["Arrived", [timeOfDay(item.received_at), ", ", timeAgo(item.received_at)]],
    ["Attempts used", item.attempts],
    ["Worker", item.worker],
    ["Role", item.role],
    ["Source", item.source],
    ["Delivery id", code(item.delivery_id)],
    ["Version", item.version],
    ["Head", code(item.head)],
    ["Before", code(item.before)],
    ["Last completed head", code(item.last_completed_head)],
    ["Group", code(item.group)],
    ["Work", code(item.work)],
    ["Ref", code(item.ref)],
    ["Base", code(item.base)],
    ["Sender", code(item.sender)],
    ["Lease revision", item.lease_revision],
    ["Claim generation", item.claim_generation],
    ["Run", item.run_id && `${item.run_id}, attempt ${item.run_attempt}`],
    ["Standing by", item.standby && `${item.standby.run_id}, attempt ${item.standby.run_attempt}`],
    ["Duplicates absorbed", item.absorbed],
    ["Subject", code(item.subject)],
    ["Result of", item.from_item && h("a", { href: to.item(item.from_item) }, `Item ${item.from_item}`)],
    ["Its result", item.result_in && h("a", { href: to.lineage(item.result_in) }, item.result_in.key)],
    ["Legacy key", code(item.legacy_key)],
  ]);
}

/** @type {import("../parts/widgets.js").Column<import("../types.js").Transition>[]} */
const historyColumns = [
  { title: "Time", cell: ({ at }) => timeOfDay(at), class: "muted" },
  { title: "State", cell: ({ state }) => badge(state) },
  {
    title: "What happened",
    cell: (step) => [describe(step), step.note && h("p.muted", {}, step.note)],
    class: "text",
  },
];

/** @type {import("../types.js").View} */
export async function itemView({ id = "" }) {
  /** @type {Item} */
  const stored = await get(`items/${encodeURIComponent(id)}`);
  /** @type {import("../types.js").Lineage} */
  const lineage = await get(lanePath(stored.lane, "lineage"), { key: stored.key, item: id, limit: 1 });
  const item = lineage.focus?.id === stored.id ? lineage.focus : stored;
  const where = [
    subject(item),
    " in ",
    h("a", { href: to.lineage(item, id) }, item.key),
    `, lane ${item.lane}`,
  ];
  const content = [
    heading([`Item ${item.id} `, badge(item.state)], where, itemActions(item)),
    h(
      "section",
      { class: `verdict ${item.state}`, "aria-label": "Answer" },
      h("div", {}, explanations(item)),
    ),
    h("div.pair", {}, card("Facts", itemFacts(item)), card("History", table(historyColumns, item.history))),
    await payloadCard(item),
  ];
  return { title: `Item ${item.id}`, content };
}
