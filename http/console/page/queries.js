// What several screens read.

import { get, lanePath } from "./api.js";

/** @typedef {import("./types.js").ItemPage} ItemPage */
/** @typedef {Partial<Record<"lane" | "state" | "key" | "group" | "repository" | "delivery_id", string>>} Filter */

export async function getLanes() {
  return /** @type {{lanes: import("./types.js").Lane[]}} */ (await get("lanes")).lanes;
}

/** @param {string} name @returns {Promise<import("./types.js").Lane>} */
export function getLane(name) {
  return get(lanePath(name));
}

export async function getTurnedAway() {
  return /** @type {{events: import("./types.js").TurnedAway[]}} */ (await get("turned-away")).events;
}

/** The cursor of a page that starts with this item. @param {string} id */
export function cursorAt(id) {
  return String(BigInt(id) + 1n);
}

/** The stored keys that a URL or a shorthand such as `app#7` may mean, and the commit that it names.
 * @param {Filter} filter @returns {Promise<{keys: (string | undefined)[], head?: string, cut?: boolean}>} */
async function meantBy({ key, lane }) {
  if (!key) return { keys: [key] };
  /** @type {import("./types.js").Found} */
  const { matches, more, commit } = await get("search", { q: key, lane });
  const keysBy = (/** @type {string} */ how) => [
    ...new Set(matches.filter(({ by }) => by === how).map(({ item }) => item.key)),
  ];
  if (keysBy("key").length > 0) return { keys: keysBy("key"), cut: more };
  return keysBy("head").length > 0 ? { keys: keysBy("head"), head: commit, cut: more } : { keys: [key] };
}

/** One page of several, newest first. It ends where the first of them does, or items would be missed.
 * @param {ItemPage[]} pages @param {number} limit @returns {ItemPage} */
function merged(pages, limit) {
  const end = Math.max(...pages.map(({ next }) => Number(next)));
  const all = pages.flatMap(({ items }) => items).filter(({ id }) => Number(id) >= end);
  const items = all.sort((a, b) => Number(b.id) - Number(a.id)).slice(0, limit);
  const next = all.length > limit ? items.at(-1)?.id : end > 0 && String(end);
  return { items, next: next || null };
}

/** A page of the items that match, where the key may be in any form that a search takes.
 * @param {Filter & {waiting_forks?: string}} filter @param {number} limit @param {string | null} [cursor] */
export async function findItems(filter, limit, cursor) {
  const { keys, head, cut } = await meantBy(filter);
  const pageOf = (/** @type {string | undefined} */ key) =>
    /** @type {Promise<ItemPage>} */ (get("items", { ...filter, key, head, cursor, limit }));
  return { ...merged(await Promise.all(keys.map(pageOf)), limit), cut };
}
