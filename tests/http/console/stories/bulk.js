// An action on many items touches those that it asked about.

import assert from "node:assert/strict";

import { A, B } from "../support/server.js";
import { story } from "../support/story.js";

story(
  "Retry all failed takes the list's items as they were when it asked, and no cancelled one",
  async (s) => {
    const failAll = () => s.server.work("failed", { max_items: 100 });
    const pushes = (from, count, repository) =>
      Promise.all(
        Array.from({ length: count }, (_, n) => s.server.push(A, 1, { number: from + n, repository })),
      );
    const [cancelled, failsLate, ...asked] = await pushes(1, 57, "acme/app");
    await pushes(1, 2, "other/lib");
    await s.server.api(`items/${cancelled}/cancel`, {});
    await s.server.api(`items/${failsLate}/park`, {});
    await failAll();
    await s.open("items?lane=webhooks&repository=acme/app");
    await s.page.getByLabel("state").selectOption("failed");
    await s.page.locator("a[href*='state=failed']", { hasText: "Next page" }).click();
    await s.reads("tbody .badge", Array(6).fill("failed"));
    await s.press("Retry all failed");
    await s.sees("Retry 55 failed items of this list?");
    await s.server.api(`items/${failsLate}/retry`, {});
    await failAll();
    await s.press("Retry them");
    await s.sees("Retried 55 items.", "#notice");
    const { items } = await s.server.api("items?state=pending&limit=100");
    assert.deepEqual(new Set(items.map(({ id }) => id)), new Set(asked));
  },
);

story("Retry all failed gives a waiting worker the oldest item of a lineage first", async (s) => {
  const ids = [];
  for (let count = 0; count < 5; ++count) {
    ids.push((await s.server.api("lanes/webhooks/items", { key: "one", payload: {} })).id);
    await s.server.work("failed");
  }
  await s.open("items?lane=webhooks&state=failed");
  const claimed = s.server.api("lanes/webhooks/claim", { wait_ms: 60_000 });
  await s.press("Retry all failed");
  await s.press("Retry them");
  assert.equal((await claimed).items[0].id, ids[0]);
  await s.sees("Retried 5 items.", "#notice");
});

story(
  "a flooding tenant is listed first, and can be limited, paused and cancelled",
  async (s) => {
    await s.server.push(A, 1, { repository: "calm/app" });
    for (const number of [1, 2, 3]) await s.server.push(B, 1, { repository: "flood/app", number });
    await s.open("groups?lane=webhooks");
    const row = s.page.locator("tbody tr").first();
    await row.getByText("flood").waitFor();
    await row.getByRole("button", { name: "Limit" }).click();
    await s.page.getByLabel("max_running").fill("2");
    await s.page.getByLabel("rate").fill("20/1h");
    await s.press("Set them");
    await row.getByText("2 at once, 20/1h").waitFor();
    await row.getByRole("button", { name: "Pause" }).click();
    await row.getByText("Paused").waitFor();
    await row.getByRole("button", { name: "Cancel all" }).click();
    await s.sees("Cancel 3 waiting items of flood?");
    await s.server.push(B, 1, { repository: "flood/app", number: 4 });
    await s.press("Cancel them");
    await s.sees("Cancelled 3 items.", "#notice");
    const { items } = await s.server.api("items?state=pending");
    assert.deepEqual(
      items.map((item) => item.group),
      ["flood", "calm"],
    );
  },
  { server: { toml: '[lanes.webhooks]\ngroup = "{owner}"\n' } },
);

story(
  "a lane that is no longer configured says so, and its items can be moved or cancelled",
  async (s) => {
    const [parked] = await s.server.enqueue(1, {}, "old");
    await s.server.enqueue(2, {}, "old");
    await s.server.api(`items/${parked}/park`, {});
    await s.server.restart("[lanes.webhooks]\n[lanes.new]\n");
    await s.open();
    await s.sees(/not configured.*It holds 3 unfinished items/, ".lane .banner");
    await s.press("Cancel all");
    await s.press("Cancel them");
    await s.sees("Nothing waits in it.", ".banner");
    await s.server.api(`items/${parked}/retry`, {});
    await s.press("Move");
    await s.page.getByLabel("To lane").selectOption("new");
    await s.press("Move them");
    await s.sees("Moved 1 item to new.", "#notice");
    await s.visit("items?lane=new");
    await s.reads("tbody .state", ["failed cancelled", "failed cancelled", "pending"]);
  },
  { server: { toml: "[lanes.old]\n" } },
);
