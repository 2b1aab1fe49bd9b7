// What stops a lane or a group, in words.

import { plural, span } from "../format.js";

/** @typedef {import("../types.js").Lane} Lane */

/** @type {Record<string, string>} */
const atLimit = {
  paused: "paused",
  held: "on hold",
  max_running: "at its max_running",
  rate: "out of its rate",
};

/** It goes on from "The lane is". @param {import("../types.js").Blockage} blocked */
export function limitPhrase({ limit = "", limited_until: until }) {
  const left = until && ` for ${span(Math.max(1000, Date.parse(until) - Date.now()))} more`;
  return `${atLimit[limit] ?? limit}${left ?? ""}`;
}

/** What keeps the whole lane from handing out work. It goes on like that. @param {Lane} lane */
export function laneStop(lane) {
  return lane.paused ? "paused" : lane.limit && limitPhrase(lane);
}

/** What an operator who has resumed the lane must still be told. @param {Lane} lane */
export function afterResume(lane) {
  const stop = laneStop(lane);
  const obstacles = [
    stop && `it is ${stop}`,
    lane.limited.paused > 0 && `paused groups have ${plural(lane.limited.paused, "waiting item")}`,
    lane.outage && "its bot is away",
  ].filter(Boolean);
  if (obstacles.length === 0) return `Lane ${lane.name} is running again.`;
  return `Lane ${lane.name} is resumed, but ${obstacles.join(", and ")}.`;
}
