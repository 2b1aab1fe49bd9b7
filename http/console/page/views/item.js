// One item: why it is where it is, what it printed, its facts, its history and its payload.

import { get, itemPath, lanePath } from "../api.js";
import { h } from "../dom.js";
import { to } from "../links.js";
import { buttons } from "../parts/action.js";
import { describe, explanations, toneOf } from "../parts/history.js";
import { itemActions } from "../parts/item-actions.js";
import { remedy } from "../parts/lane-actions.js";
import { outputCard } from "../parts/output.js";
import { payloadCard } from "../parts/payload.js";
import {
  badge,
  card,
  facts,
  heading,
  remark,
  stateOf,
  subject,
  table,
  timeAgo,
  timeOfDay,
} from "../parts/widgets.js";

/** @typedef {import("../types.js").Item} Item */

/** Its key alone would lead to the result of a later review. @param {Item} item */
function resultOf({ result_in, publication }) {
  if (!result_in) return null;
  if (!publication) return `${result_in.key}, of which lane ${result_in.lane} shows no item`;
  return h("a", { href: to.lineage(result_in, publication.id) }, result_in.key);
}

/** @param {Item} item */
function itemFacts(item) {
  const code = (/** @type {string | undefined} */ text) => text && h("code", {}, text);
  return facts([
    ["Arrived", [timeOfDay(item.received_at), ", ", timeAgo(item.received_at)]],
    ["Attempts used", item.attempts],
    ["Worker", item.worker],
    ["Role", item.role],
    ["Rules", item.rules?.join(", ")],
    ["Source", item.source],
    ["Delivery id", code(item.delivery_id)],
    ["Version", item.version],
    ["Head", code(item.head)],
    ["Before", code(item.before)],
    ["Last completed head", code(item.last_completed_head)],
    ["Group", code(item.group)],
    ["Lock", code(item.lock)],
    ["Starts", item.once && "at most once"],
    ["Work", code(item.work)],
    ["Ref", code(item.ref)],
    ["Base", code(item.base)],
    ["Sender", code(item.sender)],
    ["Head is in", item.fork && "a fork"],
    ["Lease revision", item.lease_revision],
    ["Claim generation", item.claim_generation],
    ["Run", item.run_id && `${item.run_id}, attempt ${item.run_attempt}`],
    ["Standing by", item.standby && `${item.standby.run_id}, attempt ${item.standby.run_attempt}`],
    ["Duplicates absorbed", item.absorbed],
    ["Subject", code(item.subject)],
    ["Result of", item.from_item && h("a", { href: to.item(item.from_item) }, `Item ${item.from_item}`)],
    ["Its result", resultOf(item)],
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
export async function itemView({ id = "", attempt = "" }) {
  /** @type {Item} */
  const stored = await get(itemPath(id));
  /** @type {import("../types.js").Lineage} */
  const lineage = await get(lanePath(stored.lane, "lineage"), { key: stored.key, item: id, limit: 1 });
  const item = lineage.focus?.id === stored.id ? lineage.focus : stored;
  const where = [
    subject(item),
    " in ",
    h("a", { href: to.lineage(item, id) }, item.key),
    `, lane ${item.lane}`,
  ];
  const [output, payload] = await Promise.all([outputCard(item, attempt), payloadCard(item)]);
  const whole = ["arrived", "imported"].includes(item.history[0]?.cause ?? "");
  const history = [
    !whole && remark("Its earlier changes are not kept."),
    table(historyColumns, item.history, ({ at }) => at),
  ];
  const content = [
    heading([`Item ${item.id} `, stateOf(item)], where, itemActions(item)),
    h(
      "section",
      { class: `verdict ${toneOf(item)}`, "aria-label": "Answer" },
      h("div", {}, explanations(item)),
      buttons(remedy(item, lineage.paused)),
    ),
    output,
    h("div.pair", {}, card("Facts", itemFacts(item)), card("History", history)),
    payload,
  ];
  return { title: `Item ${item.id}`, content };
}
