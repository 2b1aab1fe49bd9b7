// Items, filtered and in pages.

import { h, withFields } from "../dom.js";
import { go, to } from "../links.js";
import { buttons } from "../parts/action.js";
import { gaveUp, retryAllAction } from "../parts/bulk-actions.js";
import { laneTools } from "../parts/lane-actions.js";
import { laneBanners } from "../parts/lane-banners.js";
import { choice, empty, heading, itemTable, pager, remark, states } from "../parts/widgets.js";
import { findItems, getLanes } from "../queries.js";

const pageSize = 50;

/** @param {Record<string, string>} query @param {string[]} lanes */
function filters({ lane, state, key, group, repository, delivery_id, waiting_forks }, lanes) {
  return h(
    "form.filters",
    { onsubmit: withFields((fields) => go(to.items(fields))) },
    choice("lane", "Any lane", lanes, lane),
    choice("state", "Any state", states, state),
    h("input", { name: "key", value: key, placeholder: "acme/app#7 or a URL", "aria-label": "key" }),
    h("input", { name: "group", value: group, placeholder: "Group", "aria-label": "group" }),
    h("input", {
      name: "repository",
      value: repository,
      placeholder: "Repository",
      "aria-label": "repository",
    }),
    h("input", {
      name: "delivery_id",
      value: delivery_id,
      placeholder: "Delivery id",
      "aria-label": "delivery id",
    }),
    h(
      "label",
      {},
      h("input", { type: "checkbox", name: "waiting_forks", value: "true", checked: Boolean(waiting_forks) }),
      " Waiting forks",
    ),
    h("button", {}, "Filter"),
  );
}

/** @param {Record<string, string>} query @param {boolean} more */
function noItems(query, more) {
  if (more)
    return empty("None on this page", "A page reads a bounded number of items. Older ones may match.");
  if (Object.keys(query).length === 0) return empty("No items yet", "Items appear here as they arrive.");
  return empty("No item matches", h("a", { href: to.items() }, "Clear the filters"));
}

/** @type {import("../types.js").View} */
export async function itemsView(query) {
  const { lane, state, key, group, repository, delivery_id, waiting_forks, cursor } = query;
  const filter = { lane, state, key, group, repository, delivery_id };
  const listed = findItems({ ...filter, waiting_forks }, pageSize, cursor);
  const [lanes, { items, next, cut }] = await Promise.all([getLanes(), listed]);
  const chosen = lanes.find(({ name }) => name === lane);
  const names = lanes.map(({ name }) => name);
  const retryAll =
    (items.some(gaveUp) || (state === "failed" && next)) && retryAllAction(filter, "of this list");
  const content = [
    heading(
      "Items",
      chosen?.paused ? `Newest first. Lane ${lane} is paused.` : "Newest first",
      buttons(retryAll, chosen && laneTools(chosen)),
    ),
    chosen && laneBanners(chosen, lanes),
    h(
      "section.card",
      {},
      filters(query, names),
      items.length > 0 ? itemTable(items) : noItems(query, next !== null),
      cut && remark("The key means more lineages than are listed. Name the repository, as in owner/repo#7."),
      pager(to.items, query, next),
    ),
  ];
  return { title: "Items", content };
}
