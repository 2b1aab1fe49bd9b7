// One actor's state in memory. It is drawn from its shape, since its fields may change between releases.

import { get } from "../api.js";
import { h } from "../dom.js";
import { capitalised, count, span } from "../format.js";
import { to } from "../links.js";
import { endedLeasesCard } from "../parts/ended-leases.js";
import { badge, card, commit, empty, figure, heading, remark, table, timeOfDay } from "../parts/widgets.js";

/** @typedef {import("../types.js").Actor} Actor */
/** @typedef {import("../types.js").Fields} Fields */

const duties = new Map([
  ["supervisor", "Owns lease deadlines and the retry budget"],
  ["writer", "Commits many decisions with one sync"],
  ["lane", "Starts and stops lineage actors, and holds waiting claims"],
  ["lineage", "Makes every decision about this key"],
]);

/** @param {string} field */
function label(field) {
  return capitalised(field.replace(/_ms$/, "").replaceAll("_", " "));
}

/** @param {Fields} record @param {string} field */
function value(record, field) {
  const content = record[field];
  if (typeof content === "number") return field.endsWith("_ms") ? span(content) : count(content);
  if (typeof content === "boolean") return content ? "yes" : "no";
  if (!content) return h("span.muted", {}, "–");
  if (field === "item" || field === "first_in_line")
    return h("a", { href: to.item(content), "data-row": true }, content);
  if (field === "state") return badge(content);
  if (field === "head") return commit(content);
  return field === "at" || field.endsWith("_at") ? timeOfDay(content) : content;
}

/** @param {string} name @param {Fields[]} records @param {unknown} cut */
function recordsCard(name, records, cut) {
  const columns = Object.keys(records[0] ?? {}).map((field) => ({
    title: label(field),
    cell: (/** @type {Fields} */ record) => value(record, field),
  }));
  const keyOf = (/** @type {Fields} */ record) => String(Object.values(record)[0]);
  if (records.length === 0) return card(label(name), remark("None just now."));
  const note = Boolean(cut) && remark(`Only ${count(records.length)} are listed.`);
  return card(label(name), [table(columns, records, keyOf, "stacked"), note]);
}

/** @param {Actor} actor */
async function readings({ mailbox, handled, restarts, idle_ms, state = {} }) {
  const fields = Object.entries(state);
  const single = fields.filter(([name, v]) => !Array.isArray(v) && !name.endsWith("_left_out"));
  const scalars = /** @type {Fields} */ (Object.fromEntries(single));
  const vitals = h(
    "div.figures",
    {},
    figure("Mailbox", count(mailbox), "messages waiting"),
    figure("Handled", count(handled), "since it started"),
    figure("Restarts", count(restarts), "after it died"),
    figure("Idle", span(idle_ms), "since its last message"),
  );
  return [
    h("section.card", {}, vitals),
    card(
      "State in memory",
      h(
        "div.figures.minor",
        {},
        Object.keys(scalars).map((field) => figure(label(field), value(scalars, field))),
      ),
    ),
    ...fields.map(
      ([name, records]) => Array.isArray(records) && recordsCard(name, records, state[`${name}_left_out`]),
    ),
    Array.isArray(state.leased_items) && (await endedLeasesCard(state.leased_items)),
  ];
}

/** @type {import("../types.js").View} */
export async function actorView({ kind = "", lane = "", key = "" }) {
  /** @type {import("../types.js").ActorPage} */
  const {
    actors: [actor],
  } = await get("actors", { kind, lane, key, detail: "true", limit: 1 });
  const title = key || lane || label(kind);
  const stopped = empty(
    "This actor is not running",
    "An idle lineage's actor stops, and starts again from the store when it is needed. Looking does not wake it.",
  );
  const timeline = key && h("a.button", { href: to.lineage({ lane, key }) }, "Open its timeline");
  const content = [
    heading([title, " ", h("span.tag", {}, lane ? `${kind} actor` : "actor")], duties.get(kind), timeline),
    actor ? await readings(actor) : h("section.card", {}, stopped),
  ];
  return { title, content };
}
