// What is on show, and how far it can be trusted.

import { awaited } from "./api.js";
import { byId, h, render } from "./dom.js";
import { capitalised } from "./format.js";
import { unlessAimedAt } from "./parts/aim.js";
import { recoverFocus } from "./parts/focus.js";
import { frame } from "./parts/frame.js";
import { leavePlace, takePlace } from "./parts/place.js";
import { failure } from "./views/failure.js";
import { signInForm } from "./views/sign-in.js";

/** @typedef {import("./api.js").Problem} Problem */
/** @typedef {import("./types.js").Screen} Screen */

/** The last screen that loaded. It stays up while the server is away, and is `held` while a newer one
 * would move what the user points at.
 * @typedef {{address: string, screen: Screen, outage?: Problem, held?: boolean}} Shown */

/** @type {Shown | undefined} */
let shown;

export function isShowing() {
  return shown !== undefined;
}

function connection() {
  const late = awaited();
  if (late === "action")
    return h("p.waiting", {}, "Waiting for the server. What you asked for may have taken effect already.");
  if (shown?.outage) {
    const cause = capitalised(shown.outage.message).replace(/\.?$/, ".");
    return h("p.outage", {}, `${cause} Trying again; what you see may be old.`);
  }
  return late && h("p.waiting", {}, "Waiting for the server; what you see may be old.");
}

export function draw() {
  render(byId("connection"), connection());
  if (!shown) return;
  const pulse = shown.outage ? "Offline" : awaited() ? "Waiting" : shown.held ? "Held" : "Live";
  document.title = `${shown.screen.title} · Headway`;
  render(byId("page"), frame(shown.screen.content, pulse));
}

/** @param {Shown} next */
function put(next) {
  const arriving = shown?.address !== next.address;
  if (arriving) leavePlace();
  shown = next;
  draw();
  if (arriving) takePlace();
}

/** @param {Screen} screen @param {boolean} prompted Whether the user expects the screen to change. */
export function show(screen, prompted) {
  const before = shown;
  const address = location.hash;
  const change = () => put({ address, screen });
  if (prompted || before?.address !== address) change();
  else unlessAimedAt(change, () => put({ address, screen: before.screen, held: true }));
  recoverFocus(before?.address !== address);
}

/** @param {Problem} outage */
export function showOutage(outage) {
  const address = location.hash;
  put({ address, screen: shown?.address === address ? shown.screen : failure(outage), outage });
  recoverFocus(true);
}

export function showSignIn() {
  shown = undefined;
  draw();
  document.title = "Sign in · Headway";
  render(byId("page"), signInForm());
  byId("token").focus();
}
