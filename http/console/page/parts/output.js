// What an item's attempts have printed. It is the sender's text, and is shown as nothing else.

import { ifRefused, itemPath, send, withQuery } from "../api.js";
import { h, isAtEnd } from "../dom.js";
import { size } from "../format.js";
import { to } from "../links.js";
import { plainText } from "./terminal-text.js";
import { card, remark, switcher } from "./widgets.js";

/** Beyond this, what comes next waits until the reader has scrolled to the end. */
const maxShownBytes = 4 * 1024 * 1024;

/** A run's output from `start` to `end`, in bytes.
 * @typedef {{run: string, text: string, start: number, end: number}} Stretch */

/** @type {Stretch | undefined} */
let shown;

/** The server keeps only the end, and drops lines from under whoever has scrolled up to them. So while
 * somebody reads, what is shown only grows.
 * @param {string} run @param {ArrayBuffer} tail @param {number} end @returns {Stretch} */
function withTail(run, tail, end) {
  const decoded = (/** @type {number} */ last) =>
    new TextDecoder().decode(tail.slice(tail.byteLength - last));
  const box = document.querySelector("pre.output");
  if (shown?.run !== run || !box || isAtEnd(box))
    return { run, text: decoded(tail.byteLength), start: end - tail.byteLength, end };
  if (end <= shown.end || shown.text.length > maxShownBytes) return shown;
  const missed = Math.max(0, end - shown.end - tail.byteLength);
  const gap = missed > 0 ? `\n… ${size(missed)} were not kept …\n` : "";
  return { ...shown, text: shown.text + gap + decoded(end - shown.end - missed), end };
}

/** @param {import("../types.js").Item} item @param {string} attempt */
async function printed({ id, state }, attempt) {
  const { bytes, headers } = await send(withQuery(itemPath(id, "output"), { attempt }));
  if (bytes.byteLength === 0)
    return remark(state === "processing" && !attempt ? "Nothing yet." : "This attempt printed nothing.");
  const whole = Number(headers.get("Headway-Output-End"));
  shown = withTail(`${id} ${headers.get("Headway-Output-Run")}`, bytes, whole);
  const { run, text, start, end } = shown;
  const behind = end < whole && remark("Scroll to the end for the rest.");
  return [
    h("pre.output", { tabindex: 0, "data-key": run, "data-follow": true }, plainText(text)),
    behind || (start > 0 && remark(`The last ${size(end - start)} of ${size(whole)}.`)),
  ];
}

/** @param {import("../types.js").Item} item @param {string} attempt Empty for the latest. */
export async function outputCard(item, attempt) {
  const attempts = item.output_attempts ?? [];
  if (attempts.length === 0 && item.state !== "processing") return null;
  const options = [undefined, ...attempts].map((each) => ({
    text: each ? `Attempt ${each}` : "Latest",
    href: to.item(item.id, each),
    chosen: String(each ?? "") === attempt,
  }));
  const several = attempt || attempts.some((each) => each !== item.attempts);
  const body = await printed(item, attempt).catch(ifRefused(({ message }) => remark(message)));
  return card("Output", body, several && switcher("Attempt", options));
}
