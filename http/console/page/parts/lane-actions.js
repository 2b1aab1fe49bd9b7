// What an operator can do to a lane.

import { lanePath, post } from "../api.js";
import { h } from "../dom.js";
import { plural } from "../format.js";
import { to } from "../links.js";
import { getLanes } from "../queries.js";
import { action } from "./action.js";
import { inPasses, soFar } from "./bulk-actions.js";
import { ask } from "./dialogs.js";
import { afterResume, laneStop } from "./limits.js";

/** @typedef {import("../types.js").Lane} Lane */

/** It ends the lane's holds too. @param {string} lane */
export function resumeAction(lane) {
  return action("Resume", "End its pause, and all holds in it", async () =>
    afterResume(await post(lanePath(lane, "resume"))),
  );
}

/** @param {string} lane */
function pauseAction(lane) {
  return action("Pause", "A paused lane accepts work and hands out none", async () => {
    await post(lanePath(lane, "pause"));
    return `Lane ${lane} is paused.`;
  });
}

/** @param {string} lane */
export function tryAction(lane) {
  return action("Try now", "Try the bot without waiting for the next try", async () => {
    const stop = laneStop(await post(lanePath(lane, "try")));
    return stop
      ? `Lane ${lane} cannot try its bot yet, since it is ${stop}.`
      : `Lane ${lane} is trying its bot.`;
  });
}

/** @param {Lane} lane One that is not configured. @param {Lane[]} lanes */
export function moveAction({ name, kind }, lanes) {
  const options = lanes
    .filter((each) => each.configured && each.kind === kind)
    .map((each) => h("option", {}, each.name));
  const move = async () => {
    const body = [
      h("p", {}, "Each keeps its id, its state and its place. A lineage that has a run stays here."),
      h("div.fields", {}, h("label", {}, "To lane", h("select", { name: "to" }, options))),
    ];
    const answer = await ask(`Move the items of ${name}?`, body, "Move them");
    if (!answer) return;
    const moved = await inPasses(lanePath(name, "move"), answer, "changed", soFar("Moved"));
    const isLeft = (await getLanes()).some((each) => each.name === name);
    const rest = isLeft ? " Lineages that have a run are left. Move them when it has ended." : "";
    return `Moved ${plural(moved, "item")} to ${answer.to}.${rest}`;
  };
  return options.length > 0 && action("Move", "Take all that it has to another lane", move);
}

/** @param {Lane} lane */
export function laneTools({ name, configured, paused }) {
  const groups = h("a.button", { href: to.groups({ lane: name }) }, "Groups");
  return configured && [groups, paused ? resumeAction(name) : pauseAction(name)];
}

/** What would let a waiting item go on. @param {import("../types.js").Item} item @param {boolean} paused */
export function remedy({ lane, why }, paused) {
  return paused || why?.code === "held" ? resumeAction(lane) : why?.code === "bot_away" && tryAction(lane);
}
