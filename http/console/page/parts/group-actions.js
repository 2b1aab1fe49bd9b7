// What an operator can do to a group. Each action sends only what it changes, so that what somebody else
// has changed meanwhile stays.

import { ifRefused, lanePath, patch } from "../api.js";
import { h } from "../dom.js";
import { getLane } from "../queries.js";
import { action, buttons } from "./action.js";
import { cancelAllAction } from "./bulk-actions.js";
import { ask } from "./dialogs.js";
import { laneStop, limitPhrase } from "./limits.js";

/** @typedef {import("../types.js").Group} Group */

const limitFields = /** @type {const} */ ([
  ["weight", "number"],
  ["max_running", "number"],
  ["rate", "text"],
  ["burst", "number"],
]);

/** @param {string} lane @param {string} name @param {object} changes @returns {Promise<Group>} */
function change(lane, name, changes) {
  return patch(lanePath(lane, `groups/${encodeURIComponent(name)}`), changes);
}

/** @param {string} lane @param {string} name */
async function resume(lane, name) {
  const group = await change(lane, name, { paused: null });
  const stop = laneStop(await getLane(lane));
  if (group.limit_of === "group") return `Group ${name} is resumed, but it is ${limitPhrase(group)}.`;
  return stop ? `Group ${name} is resumed, but its lane is ${stop}.` : `Group ${name} is running again.`;
}

/** After a refusal it asks again, with all that was typed.
 * @param {string} lane @param {Group} group @param {Record<string, string>} [typed] @param {string} [refusal]
 * @returns {Promise<string | undefined>} */
async function limit(lane, group, typed, refusal) {
  const { name, overrides } = group;
  const fields = limitFields.map(([name, type]) =>
    h("label", {}, name, h("input", { name, type, min: "1", value: (typed ?? overrides)[name] })),
  );
  const body = [
    h("p", {}, "A rate is like 20/1h. What is left empty follows the configuration."),
    h("div.fields", {}, fields),
    refusal && h("p.refused", { role: "alert" }, refusal),
  ];
  const answer = await ask(`Limits of ${name}`, body, "Set them");
  if (!answer) return undefined;
  const changes = limitFields
    .filter(([name]) => answer[name] !== overrides[name]?.toString())
    .map(([name, type]) => [name, (type === "number" ? Number(answer[name]) : answer[name]) || null]);
  return change(lane, name, Object.fromEntries(changes)).then(
    ({ paused }) => `Group ${name} has its new limits${paused ? ", and is paused" : ""}.`,
    ifRefused(({ message }) => limit(lane, group, answer, message)),
  );
}

/** @param {string} lane @param {Group} group */
export function groupActions(lane, group) {
  const { name, paused, waiting } = group;
  const pause = async () => {
    await change(lane, name, { paused: true });
    return `Group ${name} is paused.`;
  };
  const meaning = "A paused group accepts work and hands out none";
  return buttons(
    paused ? action("Resume", meaning, () => resume(lane, name)) : action("Pause", meaning, pause),
    action("Limit", "Set its weight and limits", () => limit(lane, group)),
    waiting > 0 && cancelAllAction({ lane, group: name }, ["pending", "retryable"]),
  );
}
