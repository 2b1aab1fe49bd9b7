// One screen says what each job has made of a pull request, and what it waits for.

import { peer } from "../support/peers.js";
import { A, B } from "../support/server.js";
import { story, until } from "../support/story.js";

const job = (name, more = "") =>
  `[jobs.${name}]\nrun = "true"\nrepositories = ["acme/*"]\nconcurrency = 0\n${more}\n`;

/** Its forge takes every write, and knows no writer. */
async function serveJobs(s, jobs) {
  const forge = await peer(s, ({ method, url }, response) => {
    const list = method === "GET" && url.includes("/comments");
    response.end(list ? "[]" : '{"id":1,"login":"bot","user":{"login":"bot"},"permission":"read"}');
  });
  const api = `api = { url = "${forge.url}", token = "t" }`;
  await s.server.restart(`[sources.github]\nsecret = "env:GITHUB_WEBHOOK_SECRET"\n${api}\n${jobs}`);
}

story("a pull request's screen has each job's verdict, status, comment and lock", async (s) => {
  await serveJobs(s, job("lint") + job("plan", 'lock = "state"') + job("test", 'lock = "state"'));
  await s.server.push(A, 1);
  const publish = { lane: "job-comments", payload: "Two faults" };
  await s.server.work("completed", { lane: "lint", verdict: "failed", publish });
  await s.server.work(undefined, { lane: "plan" });
  await s.open("search?q=%237");
  await s.sees(/lint.*a1a1a1a.*verdict: failed.*Failed.*published/, "tr");
  await s.sees(/plan.*a1a1a1a.*Running/, "tr");
  await s.sees(/test.*a1a1a1a.*Queued.*The lock state/, "tr");
});

story("a fork that waits is listed, and an operator can allow it", async (s) => {
  await serveJobs(s, job("lint") + job("plan"));
  await s.server.push(B, 1, { number: 8 });
  const head = { sha: A, repo: { full_name: "guest/app" } };
  const pull_request = { number: 7, head, updated_at: "2024-01-01T00:00:00Z" };
  const repository = { full_name: "acme/app" };
  const id = await s.server.hook("pull_request", { action: "opened", pull_request, repository });
  await until(async () => {
    await s.server.api("lanes/lint/claim", { strangers: "skip" });
    return (await s.server.item(id)).state === "skipped";
  });
  await s.open("search?q=%237");
  await s.sees(/lint.*Waiting for \/ok.*A writer's \/ok/, "tr");

  await s.follow("Items");
  await s.page.getByLabel("Waiting forks").check();
  await s.press("Filter");
  await s.reads("td.id", [id]);
  await s.follow(id);
  await s.press("Allow");
  await s.press("Allow it");
  await s.sees(`Item ${id} is now pending.`);
});
