// An item's transitions, and the server's explanations of it.

import { h } from "../dom.js";
import { to } from "../links.js";
import { plainText } from "./terminal-text.js";
import { badge, outsideLink, timeOfDay } from "./widgets.js";

/** @typedef {import("../types.js").Item} Item */
/** @typedef {import("../types.js").Transition} Transition */

/** @type {Record<string, (step: Transition) => string>} */
const wording = {
  claimed: ({ worker }) => (worker ? `claimed by ${worker}` : "claimed"),
  reported: ({ state }) => (state === "pending" ? "released" : `reported ${state}`),
  expired: ({ state }) => `lease expired, now ${state === "processing" ? "being stopped" : state}`,
  superseded: ({ by }) => (by ? `superseded by item ${by}` : "superseded"),
  redelivered: () => "delivered again",
  retried: () => "retried by an operator",
  forced: () => "forced by an operator",
  parked: () => "parked by an operator",
  cancelled: ({ state }) => `${state === "processing" ? "told to stop" : "cancelled"} by an operator`,
  moved: ({ by, note }) => (by ? `moved to another lane, as item ${by}` : `moved here ${note}`),
  tried_again: () => "tried again by the head reconciler",
  untrusted: () => "skipped as a stranger's",
  lacked_lock: () => "failed, since its lock could not be filled in",
  restored: () => "parked by a restore, since it may have run after the backup",
  allowed: () => "settled by a writer's /ok",
  awaited_forge: () => "put off, since the forge's API did not answer",
  replaced: () => "payload replaced by a fresher run",
  kept: () => "kept in place of its duplicates",
  reopened_after_close: () => "reopened after a late close",
  reopened_as_newest: () => "reopened, since something older ran after it",
};

/** @param {Transition} step */
export function describe(step) {
  return wording[step.cause]?.(step) ?? step.cause.replaceAll("_", " ");
}

/** The transitions on one line. @param {Item} item */
export function trail({ history }) {
  const steps = history.map((step) => h("li", { title: step.note }, timeOfDay(step.at), " ", describe(step)));
  return h("ol.trail", {}, steps);
}

/** The sentence, in which the item that it names is a link.
 * @param {import("../types.js").Explanation} explanation @param {{lane: string, key: string}} lineage */
export function sentence({ code, text, item }, lineage) {
  const name = `item ${item}`;
  const at = item ? `${text} `.replaceAll(/[.,]/g, " ").indexOf(`${name} `) : -1;
  if (at < 0) return text;
  const href = item && code === "locked" ? to.item(item) : to.lineage(lineage, item);
  const link = h("a", { href }, text.slice(at, at + name.length));
  return [text.slice(0, at), link, text.slice(at + name.length)];
}

/** Green is only for work that found no fault, and whose result has not failed. @param {Item} item */
export function toneOf({ state, verdict, publication }) {
  return verdict === "failed" || publication?.state === "failed" ? "failed" : state;
}

/** From a review to its publication, and back. @param {Item} item */
export function resultLinks({ publication, from_item }) {
  const link = (/** @type {string} */ id) => h("a", { href: to.item(id) }, `item ${id}`);
  return [
    publication && h("p.link", {}, "Its publication: ", link(publication.id), " ", badge(publication.state)),
    publication?.error &&
      h("pre.error", { tabindex: 0, "data-key": "publication" }, plainText(publication.error)),
    from_item && h("p.link", {}, "Its review: ", link(from_item)),
  ];
}

/** @param {Item} item */
export function explanations(item) {
  const error = item.state !== "completed" && item.error;
  return [
    item.why && h("p.why", {}, sentence(item.why, item)),
    item.kept && h("p.kept", {}, sentence(item.kept, item)),
    error && item.state !== "failed" && h("span.label", {}, "The last error"),
    error && h("pre.error", { tabindex: 0 }, plainText(error)),
    item.url && h("p.link", {}, "Its worker's link: ", outsideLink(item.url)),
    ...resultLinks(item),
  ];
}
