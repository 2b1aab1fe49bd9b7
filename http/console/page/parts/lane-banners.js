// What keeps a whole lane from its work.

import { fromNow, plural } from "../format.js";
import { buttons } from "./action.js";
import { cancelAllAction } from "./bulk-actions.js";
import { moveAction, resumeAction, tryAction } from "./lane-actions.js";
import { laneStop, limitPhrase } from "./limits.js";
import { banner, timeAgo } from "./widgets.js";

/** @typedef {import("../types.js").Lane} Lane */

/** @param {Lane} lane @param {Lane[]} lanes */
function unconfigured(lane, lanes) {
  const { pending, retryable, parked } = lane.depth;
  const left = pending + retryable + parked;
  const advice =
    left > 0
      ? `It holds ${plural(left, "unfinished item")}. Configure it again, or move or cancel what it holds.`
      : "Nothing waits in it. Move it, so that another lane knows what it has run.";
  const tools = buttons(
    moveAction(lane, lanes),
    left > 0 && cancelAllAction({ lane: lane.name }, ["pending", "retryable", "parked"]),
  );
  const text = `The configuration has no such lane, so nothing in it runs. ${advice}`;
  return banner(left > 0 ? "retryable" : "parked", "not configured", text, tools);
}

/** @param {Lane} lane */
function onHold(lane) {
  const { name, limit, limited, paused } = lane;
  if (limit !== "held" && limited.held === 0) return null;
  const text =
    limit === "held"
      ? `A worker has put the lane ${limitPhrase(lane)}.`
      : `Workers have put groups with ${plural(limited.held, "waiting item")} on hold.`;
  return banner("retryable", "on hold", text, !paused && buttons(resumeAction(name)));
}

/** @param {Lane} lane */
function botAway(lane) {
  const { name, outage } = lane;
  if (!outage) return null;
  const stop = laneStop(lane);
  const next = stop
    ? `it is not tried while the lane is ${stop}`
    : `the next try is ${fromNow(outage.next_try_at)}`;
  const text = ["It went ", timeAgo(outage.since), `, and ${next}. The last try: ${outage.cause}`];
  return banner("failed", "bot away", text, !stop && buttons(tryAction(name)));
}

/** A pause or a limit is no fault, and is told only where somebody asks who waits. @param {Lane} lane */
export function stopBanner(lane) {
  const { name, paused, limit } = lane;
  if (!paused && (!limit || limit === "held")) return null;
  const text = `The whole lane is ${laneStop(lane)}, so each of its groups waits.`;
  return banner(
    "paused",
    paused ? "lane paused" : "lane's limit",
    text,
    paused && buttons(resumeAction(name)),
  );
}

/** @param {Lane} lane @param {Lane[]} lanes All that there are. */
export function laneBanners(lane, lanes) {
  const { bot_trouble: trouble, forge_trouble: unwritten } = lane;
  return [
    !lane.configured && unconfigured(lane, lanes),
    onHold(lane),
    botAway(lane),
    trouble &&
      banner("retryable", "bot in trouble", ["It began ", timeAgo(trouble.since), `: ${trouble.cause}`]),
    unwritten &&
      banner("failed", "cannot write", ["It began ", timeAgo(unwritten.since), `: ${unwritten.cause}`]),
  ];
}
