// What an operator can do to an item.

import { itemPath, post } from "../api.js";
import { action, buttons } from "./action.js";
import { ask } from "./dialogs.js";

/** @typedef {import("../types.js").Item} Item */

/** @param {Item} item */
export function itemActions({ id, state, role, head, reason, cancelled, may_retry = true }) {
  /** @param {string} verb @param {object} [body] */
  const change = async (verb, body) => {
    const after = /** @type {Item} */ (await post(itemPath(id, verb), body));
    return after.state === "processing"
      ? `Item ${id} is being stopped.`
      : `Item ${id} is now ${after.state}.`;
  };
  // With the state that the user saw, the server refuses an item that has moved on since.
  const queue = (/** @type {object} */ how) => change("retry", { ...how, state });
  const retry = async () => {
    const sure =
      state !== "completed" ||
      (await ask(`Run item ${id} again?`, "Its work has been done once.", "Run it again"));
    return sure ? queue({}) : undefined;
  };
  const force = async () => {
    const warning = "It runs even if something newer has run, and may overwrite that newer result.";
    return (await ask(`Force item ${id} to run?`, warning, "Force it")) && queue({ force: true, now: true });
  };
  const allow = async () => {
    const warning = `It is a stranger's, and will run with this lane's secrets. Read ${head ?? "it"} first.`;
    return (await ask(`Allow item ${id}?`, warning, "Allow it")) && queue({ force: true, now: true });
  };
  const cancel = async () => {
    const outcome = "It becomes failed. You can retry it later.";
    return (await ask(`Cancel item ${id}?`, outcome, "Cancel the item")) && change("cancel");
  };
  const stop = async () => {
    const outcome =
      "Its worker is told to stop, and what it has done so far is not undone. The item then becomes failed, and runs again only if you retry it.";
    return (
      (await ask(`Stop the run of item ${id}?`, outcome, "Stop it")) && change("cancel", { running: true })
    );
  };

  if (state === "processing")
    return buttons(!cancelled && action("Cancel run", "Have its worker stop", stop));
  if (state === "skipped" && reason === "untrusted")
    return buttons(may_retry && action("Allow", "Run it, though it is a stranger's", allow));
  const waiting = state === "pending" || state === "retryable";
  return buttons(
    waiting
      ? action("Run now", "End its delay, and give it all its attempts", () => queue({ now: true }))
      : may_retry && action("Retry", "Queue it again; something newer may still supersede it", retry),
    may_retry && role === "replaceable" && action("Force", "Run it even if something newer covers it", force),
    waiting && action("Park", "Set it aside until it is retried", () => change("park")),
    (waiting || state === "parked") && action("Cancel", "Mark it as failed", cancel),
  );
}
