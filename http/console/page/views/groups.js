// A lane's groups, the largest backlog or the longest wait first.

import { get, lanePath } from "../api.js";
import { h } from "../dom.js";
import { capitalised, count, span } from "../format.js";
import { to } from "../links.js";
import { groupActions } from "../parts/group-actions.js";
import { laneBanners, stopBanner } from "../parts/lane-banners.js";
import { limitPhrase } from "../parts/limits.js";
import { empty, heading, pager, table } from "../parts/widgets.js";
import { getLane, getLanes } from "../queries.js";
import { may } from "../session.js";

/** @typedef {import("../types.js").Group} Group */

const pageSize = 100;

/** @param {Group} group */
function limitsOf({ weight, max_running, rate, burst }) {
  const parts = [
    weight !== 1 && `weight ${weight}`,
    max_running && `${max_running} at once`,
    rate,
    burst && `burst ${burst}`,
  ];
  return parts.filter(Boolean).join(", ");
}

/** What stops the whole lane is said above the list. @param {string} lane @param {Group} group */
function nameOf(lane, group) {
  const { name, limit_of } = group;
  return h(
    "span.row",
    {},
    name ? h("a", { href: to.items({ lane, group: name }), "data-row": true }, name) : "No group",
    limit_of === "group" && h("span.badge.paused", {}, capitalised(limitPhrase(group))),
  );
}

/** @type {import("../types.js").View} */
export async function groupsView(query) {
  const { lane = "", sort = "waiting", cursor } = query;
  const [{ groups, next }, whole, lanes] = await Promise.all([
    /** @type {Promise<{groups: Group[], next: string | null}>} */ (
      get(lanePath(lane, "groups"), { sort, cursor, limit: pageSize })
    ),
    getLane(lane),
    getLanes(),
  ]);
  /** @param {string} label @param {string} by */
  const sortable = (label, by) => ({
    label,
    title: h("a", { href: to.groups({ lane, sort: by }) }, label),
    sort: sort !== by ? undefined : by === "name" ? "ascending" : "descending",
    class: by === "name" ? "text" : "number",
  });
  const actions = {
    title: "Actions",
    label: "",
    cell: (/** @type {Group} */ group) => group.name && groupActions(lane, group),
  };
  const listing = table(
    [
      { ...sortable("Group", "name"), cell: (group) => nameOf(lane, group) },
      { ...sortable("Waiting", "waiting"), cell: (group) => count(group.waiting) },
      { title: "Running", class: "number", cell: (group) => count(group.running) },
      {
        ...sortable("Oldest wait", "oldest"),
        cell: (group) => (group.oldest_ready_ms > 0 ? span(group.oldest_ready_ms) : ""),
      },
      { title: "Limits", cell: limitsOf },
      ...(may("admin") ? [actions] : []),
    ],
    groups,
    ({ name }) => name,
    "stacked",
  );
  const content = [
    heading(`Groups of ${lane}`, "Those with work, a hold or an override"),
    stopBanner(whole),
    laneBanners(whole, lanes),
    h(
      "section.card",
      {},
      groups.length > 0 ? listing : empty(cursor ? "None on this page" : "No group has any work"),
      pager(to.groups, query, next),
    ),
  ];
  return { title: "Groups", content };
}
