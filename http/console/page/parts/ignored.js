// The webhooks that a lane did not take, each with the rule or the setting that said so.

import { h } from "../dom.js";
import { card, commit, remark, timeAgo } from "./widgets.js";

/** @typedef {import("../types.js").Ignored} Ignored */

/** The server lists so many pushes, and as many other events. */
const maxListed = 20;

/** @param {Ignored} trace */
export function ignoredSentence({ lane, event, action, head, key, at, by }) {
  const what = [event, action].filter(Boolean).join(".");
  return [`Lane ${lane} ignored ${what} `, commit(head), key && ` of ${key} `, timeAgo(at), `, by ${by}.`];
}

/** @param {Ignored[]} traces */
export function ignoredCard(traces) {
  if (traces.length === 0) return null;
  const lines = traces.map((trace) => h(trace.push ? "li" : "li.muted", {}, ignoredSentence(trace)));
  const pushes = traces.filter(({ push }) => push).length;
  const cut = Math.max(pushes, traces.length - pushes) >= maxListed;
  return card("Ignored", [h("ol.ignored", {}, lines), cut && remark("Only the latest are listed.")]);
}
