// The actors' screens.

import assert from "node:assert/strict";

import { A } from "../support/server.js";
import { story } from "../support/story.js";

story("the actors lead to a lineage's state in memory and the supervisor's leases", async (s) => {
  await s.server.push(A, 1);
  const lease = await s.server.work();
  await s.open("actors");
  await s.page.getByRole("link", { name: "Handled" }).click();
  await s.page.locator("th[aria-sort]", { hasText: "Handled" }).waitFor();
  await s.page.getByRole("link", { name: "supervisor" }).click();
  await s.sees("plan-1", "table");
  assert(!(await s.page.content()).includes(lease));
  await s.page.goBack();
  await s.page.getByRole("link", { name: "github:acme/app#7" }).click();
  await s.sees("State in memory");
  await s.sees("a1a1a1a", "table");
  await s.page.goto(`${s.server.url}/#/actor?kind=lineage&lane=webhooks&key=other`);
  await s.sees("This actor is not running");
});

story(
  "the busiest lineage comes first, whichever lane it is in",
  async (s) => {
    await s.server.enqueue(3, {}, "a");
    for (let n = 0; n < 5; n += 1) await s.server.enqueue(1, { key: "hot" }, "z");
    await s.open("actors?sort=handled");
    await s.reads(".card:has(th[aria-sort]) tbody tr:first-child .row > *", ["hot", "z"]);
  },
  { server: { toml: "[lanes.a]\n[lanes.z]\n" } },
);

story("an actor is compared with the busiest of all, and not of its page", async (s) => {
  await Promise.all(Array.from({ length: 50 }, (_, n) => s.server.enqueue(1, { key: `calm ${n}` })));
  for (let n = 0; n < 10; n += 1) await s.server.enqueue(1, { key: "hot" });
  await s.open("actors?sort=key");
  const bar = s.page.locator("tr", { hasText: "calm 0" }).locator(".meter rect");
  assert.equal(await bar.getAttribute("width"), "10");
});

story("a lease that expires is told from one that finishes", async (s) => {
  await s.server.enqueue(2);
  await s.open("actor?kind=supervisor");
  const finishing = await s.server.work(undefined, { worker: "steady" });
  const expiring = await s.server.work(undefined, { worker: "dying", lease_ms: 3000 });
  const beating = setInterval(() => s.server.heartbeat(expiring), 200);
  await s.refresh();
  await s.sees("dying").finally(() => clearInterval(beating));
  await s.server.finish(finishing, "completed");
  await s.sees(/dying\s*expired lease expired/, "tr");
  await s.sees(/steady\s*completed reported completed/, "tr");
});
