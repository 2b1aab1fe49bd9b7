// What a search found. For a pull request that is a row for each lane. One match goes straight to its lineage.

import { get } from "../api.js";
import { h } from "../dom.js";
import { plural, shortHead } from "../format.js";
import { here, to } from "../links.js";
import { ignoredCard } from "../parts/ignored.js";
import { downtimeBanner, turnedAwayTable } from "../parts/intake.js";
import { card, commit, empty, heading, remark, stateOf, subject, table, timeAgo } from "../parts/widgets.js";
import { getTurnedAway } from "../queries.js";

/** @typedef {import("../types.js").Found} Found */
/** @typedef {import("../types.js").Match} Match */

/** @param {Match} match */
function address({ item, by }) {
  return to.lineage(item, by === "key" ? undefined : item.id);
}

/** @param {Match} match */
function awaited({ item, waits_for }) {
  if (waits_for === "lock") return ["The lock ", h("code", {}, item.lock)];
  if (waits_for === "ok") return ["A writer's ", h("code", {}, "/ok")];
  return waits_for && h("a", { href: to.item(item.id) }, "An operator");
}

/** @param {Match} match */
function posted({ item: { result_in }, result }) {
  if (!result || !result_in) return null;
  const text = result.state === "completed" ? "published" : result.state;
  return h("a", { href: to.lineage(result_in, result.id) }, text);
}

/** Each is about the item that counts in its lineage. @type {import("../parts/widgets.js").Column<Match>[]} */
const columns = [
  {
    title: "Lineage",
    cell: (m) => h("a", { href: address(m), "data-row": true }, m.item.key),
    class: "text",
  },
  { title: "Lane", cell: ({ item }) => item.lane },
  { title: "Commit", cell: ({ item }) => commit(item.head) },
  { title: "State", cell: ({ item }) => stateOf(item) },
  { title: "Status", cell: ({ status }) => status?.replace(/ [0-9a-f]{40,}$/, ""), class: "text" },
  { title: "Result", cell: posted },
  { title: "Waits for", cell: awaited, class: "text" },
  { title: "Event", cell: ({ item }) => subject(item), class: "text wide" },
  { title: "Found by", cell: ({ by }) => by.replace("_", " "), class: "muted wide" },
  { title: "Arrived", cell: ({ item }) => timeAgo(item.received_at), class: "number muted wide" },
];

/** @param {Match[]} matches */
function listing(matches) {
  const needsRoom = matches.some(({ status, result, waits_for }) => status ?? result ?? waits_for);
  const spared = needsRoom ? ["Event", "Found by"] : [];
  const used = columns.filter(
    ({ title, cell }) => !spared.includes(String(title)) && matches.some((m) => cell(m)),
  );
  return table(used, matches, ({ item }) => `${item.lane} ${item.key}`, "stacked");
}

/** @param {Found} found */
function advice({ commit: head }) {
  const forge = "The forge's list of deliveries shows what Headway answered.";
  if (head)
    return empty(
      `No item has the commit ${shortHead(head)}`,
      `Its webhook never arrived, was refused, or is past the lane's retention. ${forge}`,
      "Of several commits that are pushed together, only the last has a webhook.",
    );
  return empty(
    "Nothing found",
    "Search for owner/repo#7, #7, a pull request's URL, a key, the start of a commit hash, a delivery id or an item id.",
    `If that is right, the webhook never arrived, was refused, or is past the lane's retention. ${forge}`,
  );
}

/** What may explain it. @param {Found} found */
async function nothingFound(found) {
  const refused = (await getTurnedAway()).filter(({ code }) => code !== "ignored");
  const none = remark("No webhook has been refused since the server started.");
  return [
    h("section.card", {}, advice(found)),
    downtimeBanner(found.downtime),
    refused.length > 0
      ? card("It may be among the refused", turnedAwayTable(refused))
      : card("Refused", none),
  ];
}

/** @type {import("../types.js").View} */
export async function searchView({ q = "" }) {
  /** @type {Found} */
  const found = await get("search", { q });
  const { matches, more, ignored, without_commit } = found;
  const [first, ...others] = matches;
  const tellsAll = ignored.every(({ lane, key }) => lane === first?.item.lane && key === first.item.key);
  if (first && others.length === 0 && tellsAll && here().query.q === q) location.replace(address(first));
  // That a label was ignored does not say what became of the push.
  const answered = first || ignored.some(({ push, delivery_id }) => push || delivery_id === q);
  const cut = more && remark("More lineages match. Name the repository, as in owner/repo#7.");
  const content = [
    heading(["Search for ", h("q", {}, q)], first && plural(matches.length, "lineage")),
    first && h("section.card", {}, listing(matches), cut),
    !answered && (await nothingFound(found)),
    ignoredCard(ignored),
    without_commit && card("The pull request's other pushes", listing(without_commit)),
  ];
  return { title: q, content };
}
