// Where webhooks come in, and what has kept some out.

import { h } from "../dom.js";
import { to } from "../links.js";
import { downtimeLength, recoveryLine, secretPlace, turnedAwayTable, webhookUrl } from "../parts/intake.js";
import { card, facts, heading, remark, table, timeAgo, timeOfDay } from "../parts/widgets.js";
import { getTurnedAway } from "../queries.js";

const maxDowntimes = 10;
const keptEvents =
  "These are the latest kinds that no lane took, since the server started. A search finds what each lane ignored.";

/** @param {import("../types.js").Server} server @param {import("../types.js").Source} source */
function sourceCard(server, source) {
  const lanes = source.lanes.map((lane, i) => [i > 0 && ", ", h("a", { href: to.items({ lane }) }, lane)]);
  const recovery = source.recovery.map((each) =>
    h(each.failing_since ? "p.refused" : "p", {}, recoveryLine(source, each)),
  );
  const about = facts([
    ["URL", webhookUrl(server, source)],
    ["Secret", secretPlace(server, source)],
    ["Polls", source.poll?.join(", ")],
    ["Lanes", lanes],
    ["Recovery", recovery.length > 0 ? recovery : "None is configured."],
  ]);
  return card(source.name, about, h("span.tag", {}, source.provider));
}

/** @type {import("../parts/widgets.js").Column<import("../types.js").Downtime>[]} */
const downtimeColumns = [
  { title: "From", cell: ({ from }) => timeOfDay(from) },
  { title: "Until", cell: ({ until }) => timeOfDay(until) },
  { title: "For", cell: downtimeLength },
  { title: "After", cell: ({ clean }) => (clean ? "a stop" : "a crash or a kill"), class: "text" },
];

/** @type {import("../types.js").View} */
export async function sourcesView(_, server) {
  const events = await getTurnedAway();
  const { version, started_at, sources, downtime } = server;
  const content = [
    heading("Sources", [`Headway ${version}, started `, timeAgo(started_at)]),
    ...sources.map((source) => sourceCard(server, source)),
    card(
      "Refused and ignored",
      events.length > 0
        ? [turnedAwayTable(events), remark(keptEvents)]
        : remark("No webhook has been, since the server started."),
    ),
    card("Downtime", [
      downtime.length > 0 ? table(downtimeColumns, downtime, ({ from }) => from) : remark("None is known."),
      downtime.length >= maxDowntimes && remark(`These are the last ${maxDowntimes}.`),
    ]),
  ];
  return { title: "Sources", content };
}
