// What may have kept a webhook from becoming an item, and what makes up for that.

import { h } from "../dom.js";
import { count, plural, span } from "../format.js";
import { to } from "../links.js";
import { banner, table, timeAgo, timeOfDay } from "./widgets.js";

/** @typedef {import("../types.js").Downtime} Downtime */
/** @typedef {import("../types.js").Source} Source */
/** @typedef {import("../types.js").TurnedAway} TurnedAway */

const maxWarnings = 3;

function details() {
  return h("a.button", { href: to.sources() }, "Details");
}

/** @param {TurnedAway} event */
function refusalBanner({ source, path, count, at, detail }) {
  const what = `${plural(count, "webhook")} for ${source ? `source ${source}` : path}`;
  const text = [what, count > 1 ? ", the last " : ", ", timeAgo(at), `: ${detail}`];
  return banner("failed", "refused", text, details());
}

/** Each wrong secret has one, whatever else was refused since. @param {TurnedAway[]} events */
export function refusalBanners(events) {
  const open = events.filter(({ warns }) => warns);
  const secrets = open.filter(({ code }) => code === "bad_signature");
  const others = open.filter(({ code }) => code !== "bad_signature");
  others.sort((a, b) => Number(!a.source) - Number(!b.source));
  const rest = others.slice(maxWarnings).reduce((sum, { count }) => sum + count, 0);
  return [
    ...[...secrets, ...others.slice(0, maxWarnings)].map(refusalBanner),
    rest > 0 && banner("failed", "refused", `And ${plural(rest, "other webhook")}.`, details()),
  ];
}

/** @param {Source} source @param {import("../types.js").Recovery} recovery */
export function recoveryLine({ poll }, recovery) {
  const { kind, recovered, unrecoverable, succeeded_at, failing_since, error, pass_ms, slowed_until } =
    recovery;
  const polls = poll && kind === "heads";
  const what = polls ? "Polling" : `Recovery of ${kind}`;
  if (failing_since) return [`${what} began to fail `, timeAgo(failing_since), `: ${error}`];
  if (!succeeded_at) return [`${what} is making its first pass.`];
  const lost = unrecoverable ? ` It cannot recover ${count(unrecoverable)}; the log has the ids.` : "";
  return [
    `${what} last ran `,
    timeAgo(succeeded_at),
    `, and has ${polls ? "found" : "recovered"} ${count(recovered)}.${lost}`,
    pass_ms !== undefined && ` A pass takes ${span(pass_ms)}.`,
    ...(slowed_until
      ? [" It rests until ", timeOfDay(slowed_until), ", to stay within the forge's rate limit."]
      : []),
  ];
}

/** @param {Source[]} sources */
export function recoveryBanners(sources) {
  return sources.flatMap((source) =>
    source.recovery
      .filter(({ failing_since }) => failing_since)
      .map((each) =>
        banner(
          "retryable",
          "recovery fails",
          [`Source ${source.name}: `, recoveryLine(source, each)],
          details(),
        ),
      ),
  );
}

/** @param {Source[]} sources */
export function writerBanners(sources) {
  return sources
    .filter(({ writers_refused }) => writers_refused)
    .map(({ name, writers_refused }) =>
      banner(
        "retryable",
        "writers unknown",
        [
          `The forge of source ${name} refuses to say who may push: ${writers_refused}. `,
          "Give its token that right, or list the writers in trusted.",
        ],
        details(),
      ),
    );
}

/** @param {Downtime} downtime */
export function downtimeLength({ from, until, clean }) {
  return `${clean ? "" : "up to "}${span(Date.parse(until) - Date.parse(from))}`;
}

/** @param {Downtime[]} downtime The latest first. */
export function downtimeBanner([latest, ...earlier] = []) {
  if (!latest) return null;
  const text = [
    `The server was down for ${downtimeLength(latest)} until `,
    timeOfDay(latest.until),
    earlier.length > 0 && `, and ${earlier.length > 1 ? `${earlier.length} times` : "once"} before`,
    ". A webhook that was sent then did not arrive, unless it has been recovered or delivered again.",
  ];
  return banner("parked", "downtime", text, details());
}

/** @param {TurnedAway} event */
function latestOf({ repository, number, head, delivery_id }) {
  const parts = [repository && `${repository}${number ? `#${number}` : ""}`, head, delivery_id];
  return parts.filter(Boolean).join(" · ");
}

/** @param {TurnedAway[]} events */
export function turnedAwayTable(events) {
  /** @param {TurnedAway} event */
  const why = (event) => [
    h("span", { class: `badge ${event.code === "ignored" ? "parked" : "failed"}` }, event.code),
    ` ${event.detail}`,
    h("p.muted", {}, latestOf(event)),
    event.verified_at &&
      h("p.muted", {}, "A webhook with the right secret followed, ", timeAgo(event.verified_at), "."),
  ];
  return table(
    [
      { title: "Source", cell: ({ source, path }) => source || path, class: "text" },
      { title: "Why", cell: why, class: "text" },
      { title: "Times", cell: (event) => count(event.count), class: "number wide" },
      { title: "First", cell: (event) => timeAgo(event.first_at), class: "number muted wide" },
      { title: "Last", cell: (event) => timeAgo(event.at), class: "number muted" },
    ],
    events,
    ({ source, path, code, first_at }) => `${source || path} ${code} ${first_at}`,
  );
}

/** The server knows its port, but not the name under which a forge reaches it.
 * @param {import("../types.js").Server} server @param {Source} source */
export function webhookUrl({ webhook_port }, { path }) {
  return h("code", {}, `http://${location.hostname}:${webhook_port}${path}`);
}

/** @param {import("../types.js").Server} server @param {Source} source */
export function secretPlace({ open }, { secret_in }) {
  if (open) return "none, since the server is open";
  if (!secret_in) return "ask whoever runs the server";
  const variable = /^env:(.+)/.exec(secret_in)?.[1];
  return [variable ? "in the variable " : "in ", h("code", {}, variable ?? secret_in.replace(/^file:/, ""))];
}
