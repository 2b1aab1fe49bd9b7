// Takes a newcomer from an empty server to a first run.

import { h } from "../dom.js";
import { to } from "../links.js";
import { secretPlace, webhookUrl } from "./intake.js";
import { banner, card, facts, subject, timeAgo } from "./widgets.js";

/** @typedef {import("../types.js").Server} Server */
/** @typedef {import("../types.js").Lane} Lane */

/** @param {string} text */
function command(text) {
  return h("pre.command", {}, text);
}

/** @param {Server} server */
function webhookStep(server) {
  const sources = server.sources.map((source) =>
    facts([
      ["Source", `${source.name}, for ${source.provider} webhooks`],
      ["URL", webhookUrl(server, source)],
      ["Secret", secretPlace(server, source)],
    ]),
  );
  return [
    h("h3", {}, "Add a webhook to your repository"),
    ...sources,
    h(
      "p.muted",
      {},
      `Choose its pull request events. A forge elsewhere needs a proxy or a tunnel to port ${server.webhook_port}: give it that host, with the same path. To post a payload file yourself, see `,
      h("code", {}, "headway send --help"),
      ".",
    ),
  ];
}

/** Empty where the commands look by themselves. */
function apiFlag() {
  const url = new URL(".", location.href).href.slice(0, -1);
  if (/^http:\/\/(127\.0\.0\.1|localhost):8081$/.test(url)) return "";
  return ` --api ${/^[\w:/.-]+$/.test(url) ? url : `'${url.replaceAll("'", "%27")}'`}`;
}

/** @param {Server} server @param {string} lane */
function workerFor({ workers }, lane) {
  if (!Object.hasOwn(workers, lane))
    return command(`headway work --lane ${lane}${apiFlag()} -- ./your-script.sh`);
  const how = workers[lane] === "forward" ? "forwards its items to your bot" : "runs its command";
  return h("p", {}, `Lane ${lane} needs none: the server ${how}.`);
}

/** @param {Server} server @param {Lane[]} lanes @param {import("../types.js").TurnedAway[]} turnedAway */
function guide(server, lanes, turnedAway) {
  const fed = lanes.filter(({ name }) => server.sources.some((source) => source.lanes.includes(name)));
  const workers = (fed.length > 0 ? fed : lanes).map(({ name }) => workerFor(server, name));
  const ignored = turnedAway.find(({ code }) => code === "ignored");
  const steps = [
    server.sources.some(({ poll }) => !poll) && webhookStep(server),
    [h("h3", {}, "Start a worker"), ...workers],
    [
      h("h3", {}, server.sources.length > 0 ? "Push to a pull request" : "Post an item to the API"),
      h("p.muted", {}, "This page shows it as soon as it arrives."),
      ignored &&
        h("p", {}, "A webhook got through ", timeAgo(ignored.at), `, and was not stored: ${ignored.detail}.`),
    ],
  ];
  return card("First steps", h("ol.steps", {}, ...steps.map((step) => step && h("li", {}, step))));
}

/** The guide while nothing has come, and then word of the first arrival, until more work is being done.
 * @param {Server} server @param {Lane[]} lanes @param {import("../types.js").TurnedAway[]} turnedAway
 * @param {import("../types.js").Item} [latest] */
export function firstSteps(server, lanes, turnedAway, latest) {
  const queued = lanes.reduce((sum, { totals }) => sum + totals.queued, 0);
  if (!latest) return queued === 0 && guide(server, lanes, turnedAway);
  const untouched = lanes.every(
    ({ totals, depth }) => totals.completed + totals.retried + totals.failed + depth.processing === 0,
  );
  if (queued > 1 && !untouched) return null;
  const text = [
    queued > 1 ? "The first deliveries have arrived. The latest is " : "The first delivery has arrived: ",
    h("a", { href: to.lineage(latest, latest.id) }, `${subject(latest)} in ${latest.key}`),
    ".",
    untouched && !Object.hasOwn(server.workers, latest.lane) && " A worker will run it:",
  ];
  return banner("completed", "it works", text, untouched && workerFor(server, latest.lane));
}
