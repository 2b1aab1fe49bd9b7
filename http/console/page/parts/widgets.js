// Small pieces that several screens share.

import { h } from "../dom.js";
import { ago, clock, shortHead } from "../format.js";
import { to } from "../links.js";

/** @typedef {import("../dom.js").Content} Content */
/** @typedef {import("../types.js").Item} Item */

/** @type {import("../types.js").State[]} */
export const states = [
  "pending",
  "processing",
  "retryable",
  "parked",
  "completed",
  "skipped",
  "superseded",
  "failed",
];

/** @param {string} state */
export function badge(state) {
  return h("span", { class: `badge ${state}` }, state);
}

/** An item's state, and whether an operator had a hand in it. @param {Item} item */
export function stateOf({ state, cancelled, forced, history, verdict }) {
  const ending = history.at(-1)?.cause === "moved" ? "moved" : "cancelled";
  const found = verdict === "failed" && "verdict: failed";
  const note = cancelled ? (state === "processing" ? "cancelling" : ending) : forced ? "forced" : found;
  return h("span.state", {}, badge(state), note && [" ", h("span.tag", {}, note)]);
}

/** Something that calls for attention.
 * @param {string} tone @param {string} label @param {Content} text @param {Content} [tools] */
export function banner(tone, label, text, tools) {
  const said = h("p", {}, h("span.badge", {}, label), " ", text);
  return h(`div.banner.${tone}`, { "data-key": label }, said, tools);
}

/** Links of which one is the present choice.
 * @param {string} label @param {{text: string, href: string, chosen: boolean}[]} options */
export function switcher(label, options) {
  const links = options.map(({ text, href, chosen }) =>
    h("a", { href, "aria-current": chosen && "page" }, text),
  );
  return h("nav.switcher", { "aria-label": label }, links);
}

/** A worker's link. Any other scheme could run a script or start a program, and stays text.
 * @param {string} url */
export function outsideLink(url) {
  if (!/^https?:\/\//i.test(url)) return h("code", {}, url);
  return h("a", { href: url, target: "_blank", rel: "noopener noreferrer" }, url);
}

/** @param {string} title @param {...Content} lines */
export function empty(title, ...lines) {
  return h("div.empty", {}, h("h2", {}, title), ...lines.map((line) => h("p", {}, line)));
}

/** A line in a card. @param {string} text */
export function remark(text) {
  return h("p.remark", {}, text);
}

/** @param {Content} title @param {Content} [subtitle] @param {Content} [tools] */
export function heading(title, subtitle, tools) {
  return h("div.heading", {}, h("div", {}, h("h1", {}, title), h("p.muted", {}, subtitle)), tools);
}

/** @param {string} title @param {Content} body @param {Content} [tools] */
export function card(title, body, tools) {
  return h("section.card", { "data-key": title }, h("header", {}, h("h2", {}, title), tools), body);
}

/** Leaves out what has no value. @param {[string, Content][]} pairs */
export function facts(pairs) {
  const given = pairs.filter(([, value]) => value || value === 0);
  return h("dl.facts", {}, ...given.map(([name, value]) => [h("dt", {}, name), h("dd", {}, value)]));
}

/** @param {string} label @param {Content} value @param {Content} [note] @param {string} [tone] */
export function figure(label, value, note, tone = "") {
  const parts = [h("span.label", {}, label), h("strong", {}, value), h("span.muted", {}, note)];
  return h("div", { class: `figure ${tone}` }, parts);
}

/** @template Row
 * @typedef {{title: Content, label?: string, cell: (row: Row) => Content, class?: string, sort?: string}} Column */

/** @template Row @param {Column<Row>[]} columns @param {Row[]} rows
 * @param {(row: Row) => string} keyOf What a row is known by, wherever a refresh puts it.
 * @param {"scrolled" | "stacked"} narrow What becomes of it on a phone. Stacked, each value has its label. */
export function table(columns, rows, keyOf, narrow = "scrolled") {
  const labels = columns.map(({ label, title }, i) => i > 0 && (label ?? String(title)));
  const titles = columns.map((c) => h("th", { scope: "col", class: c.class, "aria-sort": c.sort }, c.title));
  const lines = rows.map((row) =>
    h(
      "tr",
      { "data-key": keyOf(row) },
      ...columns.map((c, i) => h("td", { class: c.class, "data-label": labels[i] || null }, c.cell(row))),
    ),
  );
  const whole = h("table", {}, h("thead", {}, h("tr", {}, titles)), h("tbody", {}, lines));
  return h(`div.scroll.${narrow}`, { tabindex: 0 }, whole);
}

/** @param {string} name @param {string} any @param {string[]} options @param {string} [chosen] */
export function choice(name, any, options, chosen) {
  const onchange = (/** @type {Event} */ event) =>
    /** @type {HTMLSelectElement} */ (event.currentTarget).form?.requestSubmit();
  return h(
    "select",
    { name, onchange, "aria-label": name },
    h("option", { value: "", selected: !chosen }, any),
    options.map((value) => h("option", { "data-key": value, value, selected: value === chosen }, value)),
  );
}

/** @param {(query: import("../api.js").Query) => string} address
 * @param {Record<string, string>} query @param {string | null} next */
export function pager(address, query, next) {
  if (!query.cursor && !next) return null;
  return h(
    "nav.buttons.pager",
    { "aria-label": "Pages" },
    query.cursor && h("a.button", { href: address({ ...query, cursor: null }) }, "First page"),
    next && h("a.button", { "data-key": "next", href: address({ ...query, cursor: next }) }, "Next page"),
  );
}

/** @param {string} time */
export function timeAgo(time) {
  return h("time", { datetime: time, title: time }, ago(time));
}

/** @param {string} time */
export function timeOfDay(time) {
  return h("time", { datetime: time, title: time }, clock(time));
}

/** @param {string | undefined} head */
export function commit(head) {
  return head ? h("code.commit", { title: head }, shortHead(head)) : null;
}

/** What an item is, in a word or two. @param {Item} item */
export function subject(item) {
  if (item.event) return [item.event, item.action].filter(Boolean).join(".");
  if (item.run_id !== undefined)
    return `revision ${item.lease_revision}, generation ${item.claim_generation}`;
  return item.version === undefined ? "item" : `version ${item.version}`;
}

/** @param {Item[]} items */
export function itemTable(items) {
  /** @type {Column<Item>[]} */
  const columns = [
    { title: "Item", cell: ({ id }) => h("a", { href: to.item(id), "data-row": true }, id), class: "id" },
    { title: "State", cell: stateOf },
    {
      title: "Lineage",
      cell: (item) => h("a", { href: to.lineage(item, item.id) }, item.key),
      class: "text",
    },
    { title: "Event", cell: subject, class: "text wide" },
    { title: "Head", cell: ({ head }) => commit(head), class: "wide" },
    { title: "Lane", cell: ({ lane }) => lane, class: "muted wide" },
    { title: "Attempts", cell: ({ attempts }) => attempts, class: "number wide" },
    { title: "Arrived", cell: (item) => timeAgo(item.received_at), class: "number muted wide" },
  ];
  return table(columns, items, ({ id }) => id);
}
