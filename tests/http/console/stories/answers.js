// "Why did my push not run?" is answered about that push.

import assert from "node:assert/strict";

import { A, B, C } from "../support/server.js";
import { story, until } from "../support/story.js";

const pull = "https://github.com/acme/app/pull/7";

story("the address of a tab is answered about its commit, in the items' filter too", async (s) => {
  const asked = await s.server.push(A, 1);
  await s.server.push(B, 2);
  await s.server.work("completed");
  await s.server.push(A, 1, { number: 8 });
  await s.open();
  for (const tab of [`files/${A}`, `files/${C}..${A}`, `changes/${A}`, `checks?sha=${A}`, `commits/${A}`]) {
    await s.find(`${pull}/${tab}`);
    await s.sees(/You asked about .* a1a1a1aSuperseded/, ".verdict");
    await s.sees("github:acme/app#7", "h1");
    await s.follow("Items");
    await s.page.getByLabel("key", { exact: true }).fill(`${pull}/${tab}`);
    await s.press("Filter");
    await s.reads("td.id", [asked]);
  }
});

story("a commit that never arrived is said to be missing, beside the refusals", async (s) => {
  await s.server.push(A, 1);
  await s.server.work("completed");
  await s.server.push(B, 2, { signedWith: "another secret", status: 401 });
  await s.open();
  await s.find(`${pull}/commits/${B}`);
  await s.sees("No item has the commit b2b2b2b");
  await s.sees("bad_signature", "table");
  await s.reads(".verdict", []);
  await s.follow("github:acme/app#7");
  await s.sees("Completed", ".verdict");
});

story(
  "a link to an item that is past its retention does not answer about another",
  async (s) => {
    const gone = await s.server.push(A, 1);
    await s.server.work("completed");
    await s.server.push(B, 2);
    await until(async () => (await s.server.api("items")).items.length === 1);
    await s.open(`lineage?lane=webhooks&key=github:acme/app%237&item=${gone}`);
    await s.sees(`You asked about item ${gone}This lineage does not have it.`, ".verdict");
  },
  { server: { toml: '[lanes.webhooks]\nretention = "1s"\n' } },
);

story("a short commit leads to its run and not to a reopening, on every page", async (s) => {
  const run = await s.server.push(A, 1);
  await s.server.work("completed");
  await s.server.push(A, 2, { action: "reopened" });
  await s.server.work("completed");
  await s.open();
  await s.find(A.slice(0, 7));
  await s.sees(`item ${run} ·`, ".timeline > [aria-current]");
  await s.server.enqueue(120, { key: "github:acme/app#7" });
  await s.refresh();
  await s.follow("First page");
  await s.follow("Next page");
  await s.sees("Newer items are on the first page.");
  await s.sees(/You asked about pull_request.synchronize a1a1a1aCompleted/, ".verdict");
});

story(
  "an ignored push names its lane and its rule, though another lane took it and the server was restarted",
  async (s) => {
    await s.server.push(A, 1);
    await s.server.push(B, 2, { action: "ready_for_review" });
    await s.server.push(C, 1, { number: 8, action: "ready_for_review" });
    await s.server.push(C, 1, { number: 9, action: "opened" });
    s.server.process.kill("SIGTERM");
    await s.server.ended;
    await s.server.start();
    await s.open();
    for (const name of ["acme/app#7", B.slice(0, 7), `${pull}/files/${B}`]) {
      await s.find(name);
      await s.sees(name, "h1");
      await s.sees(
        /^Lane plan ignored pull_request.ready_for_review b2b2b2b .* by the rule "not yet"\.$/,
        "li",
      );
    }
    await s.find("#9");
    await s.sees(/Lane plan ignored .* by the setting sources.github.ignore/, "li");
    assert.equal(await s.page.getByText("Nothing found").count(), 0);
    await s.visit("lineage?lane=plan&key=github:acme/app%237");
    await s.sees(/^LatestLane plan ignored .* b2b2b2b/, ".verdict");
  },
  {
    server: {
      toml: `
        [sources.github]
        secret = "env:GITHUB_WEBHOOK_SECRET"
        lanes = ["lint", "plan"]
        ignore = ["pull_request.opened"]
        replaceable = ["pull_request"]
        [lanes.lint]
        [lanes.plan]
        rules = [
          { name = "sooner", when = { event = "pull_request" }, priority = "1m" },
          { name = "not yet", when = { event = "pull_request.ready_for_review" }, ignore = true },
        ]`,
    },
  },
);

story("a review leads to its own result, and shows that it was superseded or has failed", async (s) => {
  const reviews = [];
  for (const [second, head] of [A, B].entries()) {
    reviews.push(await s.server.push(head, second));
    await s.server.work("completed", { publish: { lane: "publications", payload: head } });
  }
  await s.server.work("failed", { lane: "publications", error: "the forge said 422" });
  await s.open(`item?id=${reviews[1]}`);
  await s.sees(/Its publication: item \d+ failed.*the forge said 422/, ".verdict.failed");
  await s.visit(`item?id=${reviews[0]}`);
  await s.sees(/Its publication: item \d+ superseded/, ".verdict");
  await s.follow("acme/app#7");
  await s.sees(/You asked about .* a1a1a1aSuperseded/, ".verdict");
  await s.reads(".timeline > .failed button", ["Retry"]);
  await s.reads(".timeline > .superseded button", []);
  await s.press("Retry");
  await s.sees("is now pending", "#notice");
  await s.server.work("completed", { lane: "publications" });
  await s.sees("Published", ".timeline");
  await s.reads(".timeline button", []);
  await s.page
    .locator(".verdict")
    .getByRole("link", { name: `item ${reviews[0]}` })
    .click();
  await s.sees(`Item ${reviews[0]} completed`, "h1");
});

story("the list of matches shows the push that counts, and says when it is cut", async (s) => {
  await s.server.push(B, 2);
  await s.server.work("failed");
  await s.server.push(A, 1);
  await s.server.work("completed");
  await s.server.push(C, 1, { repository: "other/lib" });
  await s.open("search?q=%237");
  await s.sees(/github:acme\/app#7webhooksb2b2b2bfailed/, "tr");
  await Promise.all(Array.from({ length: 50 }, (_, n) => s.server.push(A, 1, { repository: `many/r${n}` })));
  await s.refresh();
  await s.sees("More lineages match.");
  await s.visit("items?key=%237");
  await s.sees("The key means more lineages than are listed.");
});
