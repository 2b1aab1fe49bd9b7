// Shows the screen that the address names, and keeps it fresh.

import { Problem, signIn } from "./api.js";
import { byId, h, render } from "./dom.js";
import { capitalised } from "./format.js";
import { here } from "./links.js";
import { frame, restoreTheme } from "./parts/frame.js";
import { handleKey } from "./parts/keys.js";
import { empty } from "./parts/widgets.js";
import { actorView } from "./views/actor.js";
import { actorsView } from "./views/actors.js";
import { groupsView } from "./views/groups.js";
import { itemView } from "./views/item.js";
import { itemsView } from "./views/items.js";
import { lineageView } from "./views/lineage.js";
import { overviewView } from "./views/overview.js";
import { searchView } from "./views/search.js";
import { signInForm } from "./views/sign-in.js";

/** @typedef {import("./types.js").Screen} Screen */

const refreshMs = 2000;

/** @type {Map<string, import("./types.js").View>} */
const views = new Map([
  ["", overviewView],
  ["search", searchView],
  ["lineage", lineageView],
  ["items", itemsView],
  ["item", itemView],
  ["groups", groupsView],
  ["actors", actorsView],
  ["actor", actorView],
]);

/** The last screen that loaded. It stays up while the server is away.
 * @type {{address: string, screen: Screen} | undefined} */
let shown;
let latestLoad = 0;
let timer = 0;

/** @param {Problem} problem @returns {Screen} */
function failure({ status, message }) {
  const titles = new Map([
    [0, "No connection"],
    [403, "This token may not see that"],
    [404, "Not found"],
  ]);
  const title = titles.get(status) ?? "That did not work";
  return { title, content: empty(title, capitalised(message), h("a", { href: "#/" }, "Go to the overview")) };
}

/** @param {Screen} screen @param {Problem} [outage] */
function show(screen, outage) {
  const arriving = shown?.address !== location.hash;
  const byKeyboard = document.activeElement?.closest("main");
  document.title = `${screen.title} · Headway`;
  render(byId("page"), frame(screen.content, outage));
  shown = { address: location.hash, screen };
  if (!arriving) return;
  const pointedOut = document.querySelector("main [aria-current=true]");
  scrollTo(0, 0);
  pointedOut?.scrollIntoView({ block: "nearest" });
  if (byKeyboard && !byKeyboard.contains(document.activeElement)) byId("main").focus({ preventScroll: true });
}

/** @returns {Promise<Screen | Problem>} */
async function load() {
  const { path, query } = here();
  try {
    return (await views.get(path)?.(query)) ?? new Problem(404, "not_found", "The console has no such page.");
  } catch (error) {
    return error instanceof Problem ? error : new Problem(500, "unknown", String(error));
  }
}

async function refresh() {
  clearTimeout(timer);
  const thisLoad = ++latestLoad;
  const result = await load();
  if (thisLoad !== latestLoad) return;

  if (!(result instanceof Problem)) {
    show(result);
  } else if (result.status === 401) {
    shown = undefined;
    document.title = "Sign in · Headway";
    render(byId("page"), signInForm());
    byId("token").focus();
    return;
  } else if (result.status === 0 || result.status >= 502) {
    show(shown?.address === location.hash ? shown.screen : failure(result), result);
  } else {
    show(failure(result));
  }
  if (!document.hidden) timer = setTimeout(refresh, refreshMs);
}

/** The start-up link ends in `#token=...`. The token must not stay in the address bar or the history. */
function followAddress() {
  const secret = /^#token=(.+)/.exec(location.hash)?.[1];
  if (secret) {
    signIn(new URLSearchParams(`token=${secret.replaceAll("+", "%2B")}`).get("token") ?? "", false);
    history.replaceState(null, "", "#/");
  }
  refresh();
}

restoreTheme();
addEventListener("hashchange", followAddress);
addEventListener("keydown", handleKey);
addEventListener("headway:changed", refresh);
document.addEventListener("visibilitychange", () => shown && !document.hidden && refresh());
followAddress();
