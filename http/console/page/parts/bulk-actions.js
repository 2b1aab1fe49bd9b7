// Actions on many items. Each finds its items before it asks, and leaves alone any that come later.

import { itemPath, lanePath, post, Problem } from "../api.js";
import { plural } from "../format.js";
import { cursorAt, findItems } from "../queries.js";
import { action } from "./action.js";
import { ask, notify } from "./dialogs.js";

/** @typedef {import("../queries.js").Filter} Filter */
/** @typedef {import("../types.js").Item} Item */

const pageSize = 1000;
const maxRetried = 10_000;
const retriesAtOnce = 25;

/** Repeats a request that works in passes, and adds up one of their counts.
 * @param {string} path @param {object} body @param {"eligible" | "changed"} counted
 * @param {(total: number) => void} [progress] */
export async function inPasses(path, body, counted, progress) {
  let total = 0;
  for (let onward = {}; ;) {
    /** @type {{eligible: number, changed: number, next: string | null}} */
    const pass = await post(path, { ...body, ...onward });
    total += pass[counted];
    if (!pass.next) return total;
    progress?.(total);
    onward = { cursor: pass.next };
  }
}

/** @param {string} done */
export function soFar(done) {
  return (/** @type {number} */ total) => notify(`${done} ${plural(total, "item")} so far…`, "processing");
}

/** Whether it failed by itself, and not by an operator's hand. @param {Item} item */
export function gaveUp({ state, cancelled }) {
  return state === "failed" && !cancelled;
}

/** @param {Filter} filter */
async function failedItems(filter) {
  /** @type {Item[]} */
  const failed = [];
  /** @type {string | null} */
  let cursor = null;
  do {
    const { items, next } = await findItems({ ...filter, state: "failed" }, pageSize, cursor);
    failed.push(...items.filter(gaveUp));
    cursor = next;
  } while (cursor && failed.length < maxRetried);
  return { failed, more: cursor !== null };
}

/** Each lineage's ids, oldest first. @param {Item[]} newestFirst */
function byLineage(newestFirst) {
  /** @type {Map<string, string[]>} */
  const lineages = new Map();
  for (const { id, lane, key } of newestFirst) {
    const ids = lineages.get(`${lane} ${key}`) ?? [];
    ids.push(id);
    lineages.set(`${lane} ${key}`, ids);
  }
  return [...lineages.values()].map((ids) => ids.reverse());
}

/** Whether the item was retried: it may have moved on, or have been removed. @param {string} id */
async function retryIfFailed(id) {
  try {
    await post(itemPath(id, "retry"), { state: "failed" });
    return true;
  } catch (error) {
    if (error instanceof Problem && [404, 409].includes(error.status)) return false;
    throw error;
  }
}

/** @param {Filter} filter @param {string} which Says which items the filter means. */
export function retryAllAction(filter, which) {
  return action("Retry all failed", "Queue them again, except those that were cancelled", async () => {
    const { failed, more } = await failedItems(filter);
    if (failed.length === 0) return "Nothing was retried: no item has failed, except by being cancelled.";
    const question = `Retry ${more ? "the newest " : ""}${plural(failed.length, "failed item")} ${which}?`;
    const terms = "Cancelled items are left out. Those that something newer covers will be superseded.";
    if (!(await ask(question, terms, "Retry them"))) return;
    let retried = 0;
    // A worker could otherwise start a lineage's later item before the earlier one is back.
    const inOrder = async (/** @type {string[]} */ ids) => {
      for (const id of ids) if (await retryIfFailed(id)) ++retried;
    };
    const lineages = byLineage(failed);
    for (let at = 0; at < lineages.length; at += retriesAtOnce) {
      soFar("Retried")(retried);
      await Promise.all(lineages.slice(at, at + retriesAtOnce).map(inOrder));
    }
    const left =
      retried < failed.length ? ` ${failed.length - retried} had moved on, or cannot run again.` : "";
    return `Retried ${plural(retried, "item")}.${left}`;
  });
}

/** @param {{lane: string, group?: string}} whose @param {string[]} states */
export function cancelAllAction({ lane, group }, states) {
  return action("Cancel all", "Mark its waiting items as failed", async () => {
    const [newest] = (await findItems({ lane }, 1)).items;
    /** @param {boolean} apply */
    const overAll = async (apply) => {
      let total = 0;
      for (const state of states) {
        const body = { group, state, apply, max_items: pageSize, cursor: cursorAt(newest?.id ?? "0") };
        const progress = (/** @type {number} */ more) => apply && soFar("Cancelled")(total + more);
        total += await inPasses(lanePath(lane, "cancel"), body, apply ? "changed" : "eligible", progress);
      }
      return total;
    };
    const question = `Cancel ${plural(await overAll(false), "waiting item")} of ${group ?? lane}?`;
    if (!(await ask(question, "They become failed. You can retry them later.", "Cancel them"))) return;
    return `Cancelled ${plural(await overAll(true), "item")}.`;
  });
}
