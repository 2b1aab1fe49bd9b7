// What an operator can do to an item or a lane. The server decides what is allowed; a button that
// is shown may still be refused, and then says why.

import { lanePath, post } from "../api.js";
import { h } from "../dom.js";
import { plural } from "../format.js";
import { to } from "../links.js";
import { ask, changed, notify } from "./dialogs.js";

/** @typedef {import("../types.js").Item} Item */
/** @typedef {import("../types.js").Lane} Lane */

/** @param {string} label @param {string} title
 * @param {() => Promise<string | undefined>} act Resolves to what it did, if anything. */
export function action(label, title, act) {
  const onclick = async () => {
    try {
      const outcome = await act();
      if (outcome) notify(outcome, "completed");
    } catch (error) {
      notify(`${label} failed: ${error instanceof Error ? error.message : error}`, "failed");
    }
    changed();
  };
  // The key keeps a refresh from turning the focused button into another one.
  return h("button", { onclick, title, "data-key": label }, label);
}

/** @param {Item} item */
export function itemActions({ id, state, role }) {
  /** @param {string} verb @param {object} [body] */
  const change = async (verb, body) => {
    const after = /** @type {Item} */ (await post(`items/${encodeURIComponent(id)}/${verb}`, body));
    return `Item ${id} is now ${after.state}.`;
  };
  const cancel = async () => {
    const sure = await ask(
      `Cancel item ${id}?`,
      "It becomes failed. You can retry it later.",
      "Cancel the item",
    );
    return sure ? change("cancel") : undefined;
  };
  const retry = async () => {
    const sure =
      state !== "completed" ||
      (await ask(`Run item ${id} again?`, "Its work has been done once.", "Run it again"));
    return sure ? change("retry") : undefined;
  };
  const force = async () => {
    const warning = "It runs even if something newer has run, and may overwrite that newer result.";
    const sure = await ask(`Force item ${id} to run?`, warning, "Force it");
    return sure ? change("retry", { force: true, now: true }) : undefined;
  };
  const waiting = state === "pending" || state === "retryable";
  const atRest = !waiting && state !== "processing";
  return h(
    "div.buttons",
    {},
    atRest && action("Retry", "Queue it again; something newer may still supersede it", retry),
    waiting &&
      action("Run now", "End its delay, and give it all its attempts", () => change("retry", { now: true })),
    state !== "processing" &&
      role === "replaceable" &&
      action("Force", "Run it even if something newer covers it", force),
    waiting && action("Park", "Set it aside until it is retried", () => change("park")),
    (waiting || state === "parked") && action("Cancel", "Mark it as failed", cancel),
  );
}

/** @param {Lane} lane */
async function retryFailed({ name, depth }) {
  const question = `Retry ${plural(depth.failed, "failed item")} in ${name}?`;
  if (!(await ask(question, "Those that something newer covers will be superseded.", "Retry them"))) return;
  return inPasses(lanePath(name, "retry"), ["failed"], "Retried");
}

/** Acts on all the items in these states, and says how many that were.
 * @param {string} path @param {string[]} states @param {string} done @param {object} [filter] */
export async function inPasses(path, states, done, filter) {
  let total = 0;
  for (const state of states) {
    /** @type {string | undefined} */
    let cursor;
    do {
      /** @type {{changed: number, next: string | null}} */
      const pass = await post(path, { ...filter, state, apply: true, cursor });
      total += pass.changed;
      cursor = pass.next ?? undefined;
      notify(`${done} ${plural(total, "item")} so far…`, "processing");
    } while (cursor);
  }
  return `${done} ${plural(total, "item")}.`;
}

/** @param {{name: string, paused: boolean}} lane */
export function pauseAction({ name, paused }) {
  return action(paused ? "Resume" : "Pause", "A paused lane accepts work and hands out none", async () => {
    await post(lanePath(name, paused ? "resume" : "pause"));
    return `Lane ${name} is ${paused ? "running again" : "paused"}.`;
  });
}

/** @param {Lane} lane */
export function laneActions(lane) {
  return h(
    "div.buttons",
    {},
    h("a", { href: to.groups({ lane: lane.name }) }, "Groups"),
    pauseAction(lane),
    lane.depth.failed > 0 && action("Retry all failed", "Queue them again", () => retryFailed(lane)),
  );
}
