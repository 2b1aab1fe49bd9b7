// A server with something of everything in it.

import { peer } from "./peers.js";
import { A, B, C } from "./server.js";
import { until } from "./story.js";

const settings = (nobody) => `
  [sources.github]
  secret = "env:GITHUB_WEBHOOK_SECRET"
  api = { url = "${nobody}", token = "forge-token" }
  recovery = { hooks = ["/repos/acme/app/hooks/1"] }

  [lanes.webhooks]
  lease = "1h"
  group = "{owner}"
  groups.acme = { weight = 2, max_running = 4 }
  rules = [
    { name = "no stars", when = { event = "star" }, ignore = true },
    { name = "openings first", when = { event = "pull_request.opened" }, priority = "1m" },
  ]

  [lanes.previews]
  forward.url = "${nobody}"

  [lanes.publications]
  kind = "publication"
`;

/** Fills the story's server. Returns the address of every screen, each with a text that it then shows. */
export async function busyServer(s) {
  const { server } = s;
  const nobody = await peer(s);
  await nobody.stop();
  await server.restart("[lanes.retired]\n");
  await server.enqueue(1, { key: "left behind" }, "retired");
  await server.restart(settings(nobody.url));
  await server.enqueue(1, { key: "preview" }, "previews");

  await server.push("9d".repeat(20), 0, { action: "opened" });
  await server.work("completed", { publish: { lane: "publications", payload: "No changes." } });
  await server.push(A, 1, { number: 8, repository: `labs/${"long".repeat(20)}` });
  await server.work("failed", { error: "exit status 65\nthe state is locked" });
  await server.push(A, 1);
  const running = await server.push(B, 2);
  await server.work("retry", { output: "Connection reset\n", error: "exit status 1", retry_in_ms: 0 });
  await server.heartbeat(await server.work(), { output: "Planning…\n", url: "https://ci.example/runs/7" });
  await server.push(C, 3);
  await server.api(`items/${await server.push(C, 1, { number: 9 })}/park`, {});
  await server.hook("star", { action: "created" });
  await server.push(A, 1, { signedWith: "another secret", status: 401 });
  await server.api("lanes/publications/pause", {});
  await until(async () => (await server.api("lanes/previews")).outage);
  await until(async () => (await server.api("server")).sources[0].recovery[0].error);

  return {
    "": "bot away",
    "items?lane=webhooks": "Newest first",
    [`item?id=${running}`]: "Planning…",
    [`search?q=${C.slice(0, 7)}`]: "2 lineages",
    [`search?q=acme/app/pull/7/files/${"e".repeat(40)}`]: "No item has the commit",
    "search?q=nothing": "Nothing found",
    "lineage?lane=webhooks&key=github:acme/app%237": "Timeline",
    "groups?lane=webhooks": "4 at once",
    sources: "bad_signature",
    actors: "Always running",
    "actor?kind=supervisor": "plan-1",
    "actor?kind=lineage&lane=webhooks&key=github:acme/app%237": "Items in memory",
    nowhere: "Not found",
  };
}
