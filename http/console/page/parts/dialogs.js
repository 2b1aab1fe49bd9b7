// Questions before an action, and word of how it went.

import { byId, h, render } from "../dom.js";

const noticeMs = 6000;
let noticeTimer = 0;

/** Has the screen loaded again at once. */
export function changed() {
  dispatchEvent(new Event("headway:changed"));
}

/** @param {string} text @param {"completed" | "failed" | "processing"} tone */
export function notify(text, tone) {
  clearTimeout(noticeTimer);
  render(byId("notice"), h(`p.${tone}`, {}, text));
  noticeTimer = setTimeout(() => render(byId("notice"), []), noticeMs);
}

/** Whether the user pressed the button named `consent`. Without one, the dialog only informs.
 * @param {string} title @param {import("../dom.js").Content} body @param {string} [consent]
 * @returns {Promise<boolean>} */
export function ask(title, body, consent) {
  const dialog = /** @type {HTMLDialogElement} */ (byId("question"));
  render(dialog, [
    h("h2", { id: "question-title" }, title),
    h("div", {}, body),
    h(
      "div.buttons",
      {},
      h("button", { onclick: () => dialog.close("no") }, consent ? "Not now" : "Close"),
      consent && h("button.primary", { onclick: () => dialog.close("yes") }, consent),
    ),
  ]);
  dialog.returnValue = "no";
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue === "yes")));
}
