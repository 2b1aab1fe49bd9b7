// What is shown can be read: on a phone, without a mouse, and while it changes.

import assert from "node:assert/strict";

import { A, B } from "../support/server.js";
import { story, until } from "../support/story.js";

const phone = { viewport: { width: 390, height: 844 }, hasTouch: true };

story("output reads as a terminal would have left it", async (s) => {
  const id = await s.server.push(A, 1);
  const output = [
    "\u001b]0;a title\u0007\u001b[?25l\u001b(BFetching  1%\rFetching 99%\rDone\u001b[K\r\n",
    "\u001b]8;;https://ci.example\u001b\\a link\u001b]8;;\u001b\\\r\n",
    "a long line\u001b[2K\u001b[1Gspin |\b/\u001b[1A\n",
  ];
  await s.server.work("completed", { output: output.join("") });
  await s.open(`item?id=${id}`);
  await s.reads(".output", ["Done\na link\nspin /\n"]);
});

story("the line that is being read stays put when the server drops it", async (s) => {
  const id = await s.server.push(A, 1);
  const lease = await s.server.work();
  const print = async (from) => {
    const lines = Array.from({ length: 4000 }, (_, n) => `line ${from + n}\n`);
    await s.server.heartbeat(lease, { output: lines.join("") });
    await s.refresh();
    await s.sees(lines.at(-1), ".output");
  };
  const output = s.page.locator(".output");
  const seen = () =>
    output.evaluate((box) => [box.scrollTop, box.getBoundingClientRect().y, box.textContent.slice(0, 500)]);
  await s.open(`item?id=${id}`);
  await print(0);
  await output.evaluate((box) => box.scrollTo(0, 100));
  const before = await seen();
  for (const from of [4000, 8000]) await print(from);
  assert.deepEqual(await seen(), before);
  await output.evaluate((box) => box.scrollTo(0, box.scrollHeight));
  await s.sees("The last 64 KiB of");
});

story("Back returns to the same place in a list", async (s) => {
  await s.server.enqueue(50);
  await s.open("items");
  const row = s.page.locator("a[data-row]").nth(45);
  await row.focus();
  const top = await s.page.evaluate(() => scrollY);
  assert(top > 500);
  await s.page.keyboard.press("Enter");
  await s.sees("History");
  assert.equal(await s.page.evaluate(() => scrollY), 0);
  await s.page.goBack();
  await until(() => row.evaluate((link) => link === document.activeElement));
  assert.equal(await s.page.evaluate(() => scrollY), top);
});

story(
  "a phone shows a group's wait and limits, a lease's countdown and a chart's values",
  async (s) => {
    await s.server.push(A, 1, { repository: `acme/${"long".repeat(20)}` });
    await s.server.work();
    await s.server.push(B, 1);
    const isOnScreen = async (label) => {
      const { x, width } = await s.page.locator(`td[data-label="${label}"]`).boundingBox();
      assert(width > 0 && x + width <= 390, label);
    };
    await s.open("groups?lane=webhooks");
    for (const label of ["Oldest wait", "Limits"]) await isOnScreen(label);
    await s.visit("actor?kind=supervisor");
    await isOnScreen("Expires in");
    await s.visit("?period=24h");
    await s.page.getByText("The charts' values").tap();
    await s.page
      .getByRole("listitem")
      .filter({ hasText: /to now: .*waiting/ })
      .waitFor();
  },
  { ...phone, server: { toml: '[lanes.webhooks]\ngroup = "{owner}"\ngroups.acme.max_running = 4\n' } },
);

story("a backlog that came and went within a step shows as its peak", async (s) => {
  await s.server.enqueue(7);
  await s.server.work("completed", { max_items: 7 });
  await s.open();
  await s.follow("1h");
  await s.page.getByRole("img", { name: "Most waiting per 1m: at most 7" }).waitFor();
});

story("an actor's list that is cut says so", async (s) => {
  await s.server.enqueue(101);
  await s.server.work(undefined, { max_items: 101 });
  await s.open("actor?kind=supervisor");
  await s.sees("Only 100 are listed.");
});
