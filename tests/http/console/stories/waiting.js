// "Who waits, and why?", and actions that say what they have brought about.

import assert from "node:assert/strict";

import { A, B, token } from "../support/server.js";
import { story } from "../support/story.js";

const grouped = (more = "") => ({ server: { toml: `[lanes.webhooks]\ngroup = "{owner}"\n${more}\n` } });
const hold = (s, scope) => s.server.work("release", { retry_in_ms: 3_600_000, hold: scope });
const pressIn = (s, within, label) =>
  s.page.locator(within).getByRole("button", { name: label, exact: true }).click();

/** As another operator would. */
async function override(s, name, limits) {
  const { ok } = await fetch(`${s.server.url}/v1/lanes/webhooks/groups/${name}`, {
    method: "PATCH",
    headers: { Authorization: `Bearer ${token}` },
    body: JSON.stringify(limits),
  });
  assert(ok);
}

story(
  "a push behind its own pull request's run has a wait, and groups go on past the first page",
  async (s) => {
    await s.server.push(A, 1, { repository: "zeta/app" });
    await s.server.work();
    await s.server.push(B, 2, { repository: "zeta/app" });
    await Promise.all(Array.from({ length: 101 }, (_, n) => s.server.enqueue(1, { group: `g${n}` })));
    await s.open("groups?lane=webhooks&sort=oldest");
    await s.sees(/^zeta11[\d.]+m?s/, "tbody tr:first-child");
    await s.follow("Next page");
    await s.page.locator("tbody tr").nth(2).waitFor({ state: "detached" });
    assert.equal(await s.page.locator("tbody tr").count(), 2);
  },
  grouped(),
);

story(
  "what stops a lane is not shown as its groups' own, and holds and rates show their end",
  async (s) => {
    for (const number of [1, 2]) await s.server.push(A, 1, { repository: "rated/app", number });
    await s.server.work("completed");
    await s.server.push(A, 1);
    await hold(s, "lane");
    await s.open("groups?lane=webhooks");
    await s.sees(/A worker has put the lane on hold for (1h|59m.*) more/, ".banner");
    await s.sees(/^ratedOut of its rate for (1h|59m.*) more/, "tr");
    assert.equal(await s.page.locator("tbody .badge").count(), 1);
    await s.follow("Overview");
    await pressIn(s, ".lane .banner", "Resume");
    await s.sees("Lane webhooks is running again.", "#notice");
    await s.server.api("lanes/webhooks/pause", {});
    await s.visit("groups?lane=webhooks");
    await s.sees("The whole lane is paused", ".banner");
  },
  grouped('groups.rated.rate = "1/1h"'),
);

story("a lane without groups is on hold when its worker holds the group", async (s) => {
  await s.server.push(A, 1);
  await hold(s, "group");
  await s.open();
  await s.sees("A worker has put the lane on hold", ".lane .banner");
});

story(
  "Resume says what still stops the work",
  async (s) => {
    await s.server.push(A, 1);
    await hold(s, "group");
    await s.open("groups?lane=webhooks");
    await s.press("Pause");
    await pressIn(s, "tbody", "Resume");
    await s.sees("Group acme is resumed, but it is on hold for", "#notice");
    await s.press("Pause");
    await s.sees("Group acme is paused.", "#notice");
    await s.server.api("lanes/webhooks/pause", {});
    await pressIn(s, ".banner.paused", "Resume");
    await s.sees("Lane webhooks is resumed, but paused groups have 1 waiting item.", "#notice");
    await s.server.api("lanes/webhooks/pause", {});
    await pressIn(s, "tbody", "Resume");
    await s.sees("Group acme is resumed, but its lane is paused.", "#notice");
  },
  grouped(),
);

story(
  "Limit keeps the form after a bad rate, and leaves alone what somebody else has changed",
  async (s) => {
    await s.server.push(A, 1);
    await s.open("groups?lane=webhooks");
    await s.press("Limit");
    await override(s, "acme", { paused: true, burst: 5 });
    await s.page.getByLabel("weight").fill("3");
    await s.page.getByLabel("rate").fill("fast");
    await s.press("Set them");
    await s.sees("rate must be", "dialog");
    await s.page.getByLabel("rate").fill("20/1h");
    await s.press("Set them");
    await s.sees("Group acme has its new limits, and is paused.", "#notice");
    const [{ overrides }] = (await s.server.api("lanes/webhooks/groups")).groups;
    assert.deepEqual(overrides, { weight: 3, rate: "20/1h", burst: 5, paused: true });
  },
  grouped(),
);

story("an item that waits for a lock leads to its holder", async (s) => {
  await s.server.enqueue(1, { key: "first", lock: "<b>prod</b>", once: true });
  await s.server.work();
  await s.server.enqueue(1, { key: "second", lock: "<b>prod</b>" });
  await s.open("lineage?lane=webhooks&key=second");
  await s.sees(/Waits for the lock "<b>prod<\/b>", which item \d+ \(first in lane webhooks\)/, ".why");
  await s.page.locator(".why a").first().click();
  await s.sees(/at most once/, "main");
});
