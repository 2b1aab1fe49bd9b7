// What an operator can do to a group.

import { lanePath, send } from "../api.js";
import { byId, h } from "../dom.js";
import { plural } from "../format.js";
import { action, inPasses } from "./actions.js";
import { ask } from "./dialogs.js";

const limitFields = /** @type {const} */ ([
  ["weight", "number"],
  ["max_running", "number"],
  ["rate", "text"],
  ["burst", "number"],
]);

/** @param {string} lane @param {import("../types.js").Group} group */
export function groupActions(lane, { name, paused, waiting, overrides }) {
  /** @param {import("../types.js").Limits} limits */
  const override = (limits) =>
    send(lanePath(lane, `groups/${encodeURIComponent(name)}`), {
      method: "PUT",
      body: JSON.stringify(limits),
    });
  const pause = async () => {
    await override({ ...overrides, paused: paused ? undefined : true });
    return `Group ${name} is ${paused ? "running again" : "paused"}.`;
  };
  const limit = async () => {
    const fields = limitFields.map(([name, type]) =>
      h("input", { name, type, min: "1", value: overrides[name], placeholder: name, "aria-label": name }),
    );
    // A key of its own, so that the form does not show what was typed into the last one.
    const form = h(
      "span.filters",
      { "data-key": Date.now() },
      "A rate is like 20/1h. What is left empty follows the configuration.",
      fields,
    );
    if (!(await ask(`Limits of ${name}`, form, "Set them"))) return;
    const given = [...byId("question").querySelectorAll("input")]
      .filter((input) => input.value)
      .map((input) => [input.name, input.type === "number" ? input.valueAsNumber : input.value]);
    await override({ paused: overrides.paused, ...Object.fromEntries(given) });
    return `Group ${name} has its new limits.`;
  };
  const cancel = async () => {
    const question = `Cancel ${plural(waiting, "waiting item")} of ${name}?`;
    if (!(await ask(question, "They become failed. You can retry them later.", "Cancel them"))) return;
    return inPasses(lanePath(lane, "cancel"), ["pending", "retryable"], "Cancelled", { group: name });
  };
  return h(
    "div.buttons",
    {},
    action(paused ? "Resume" : "Pause", "A paused group accepts work and hands out none", pause),
    action("Limit", "Set its weight and limits", limit),
    waiting > 0 && action("Cancel all", "Mark its waiting items as failed", cancel),
  );
}
