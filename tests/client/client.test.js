import assert from "node:assert/strict";
import { once } from "node:events";
import { readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { describe, it } from "node:test";

import { client, folder } from "./project.js";
import { Scene, waitFor } from "./scene.js";

const { Fail, Headway, RateLimited, Result, Retry, Skip } = client;

/** A handler whose runs go on until they are interrupted, or the test calls `end(result)` on one. */
function heldRuns({ heeding = true } = {}) {
  const runs = [];
  const handler = (item, run) =>
    new Promise((end, fail) => {
      runs.push({ ...run, item, end });
      run.signal.addEventListener("abort", () => {
        if (heeding || run.signal.reason.why === "stopping") fail(run.signal.reason);
      });
    });
  return { handler, runs, nth: (n) => waitFor(() => runs[n]) };
}

const why = (run) => waitFor(() => run.signal.reason?.why);
const causes = (item) => item.history.map((change) => change.cause);

describe("the client", { concurrency: 6 }, () => {
  it("keeps its lease for longer than a period", async (test) => {
    const scene = await Scene.open(test);
    const { handler, nth } = heldRuns();
    let renewals = 0;
    scene.fate = (action, part) => void (renewals += action === "heartbeat" && part === "reply");
    const id = await scene.add();
    scene.work(handler, { leaseMs: 6000 });
    const run = await nth(0);
    // All but the first wait for an eighth of the lease.
    await waitFor(() => renewals > 9);
    run.end();
    assert.equal((await scene.becomes(id, "completed")).attempts, 1);
    assert.equal(run.signal.aborted, false);
  });

  it("gives up a run by itself when its heartbeats get no answer", async (test) => {
    const scene = await Scene.open(test, { lane: 'lease = "3s"' });
    const { handler, nth } = heldRuns();
    await scene.add();
    scene.work(handler);
    const run = await nth(0);
    const goesOn = () => !run.signal.aborted;
    scene.fate = (action, part) => (action === "heartbeat" && part === "reply" && goesOn() ? "lose" : "pass");
    assert.equal(await why(run), "lost");
    assert.equal((await nth(1)).item.attempts, 2);
  });

  it("stops within seconds although the server is gone", async (test) => {
    const scene = await Scene.open(test);
    const { handler, nth } = heldRuns();
    await scene.add();
    const stop = scene.work(handler, { concurrency: 2 });
    await nth(0);
    scene.fate = () => "swallow";
    await stop();
    assert.match(scene.warnings.at(-1), /cannot report: no answer/);
  });

  it("lets a once item finish when it is stopped, while the next waits for its lock", async (test) => {
    const scene = await Scene.open(test);
    const { handler, nth } = heldRuns();
    const id = await scene.add({ once: true, lock: "prod" });
    const next = await scene.add({ lock: "prod" });
    const stop = scene.work(handler, { concurrency: 2 });
    const run = await nth(0);
    const stopped = stop();
    assert.equal(run.signal.aborted, false);
    assert.equal((await scene.ask(`items/${next}`)).attempts, 0);
    run.end();
    await stopped;
    await scene.becomes(id, "completed");
  });

  it("never releases a once item whose handler has been called", async (test) => {
    const scene = await Scene.open(test);
    const id = await scene.add({ once: true });
    scene.work(() => Promise.reject(new RateLimited(1000)));
    assert.match((await scene.becomes(id, "failed")).error, /rate-limited/);
  });

  it("installs nothing but itself", () => {
    const installed = readdirSync(join(folder, "node_modules")).filter((name) => !name.startsWith("."));
    assert.deepEqual(installed, ["headway-client"]);
  });

  it("runs the manual's worker: a rate limit, a newer push, a result and SIGTERM", async (test) => {
    const scene = await Scene.open(test);
    const asked = [];
    const REVIEWER = await scene.listen(async (request, reply) => {
      asked.push({ head: JSON.parse(await text(request)).after, reply, hungUp: once(reply, "close") });
    });
    const worker = scene.example(0, { REVIEWER });
    const first = await scene.push(1);
    (await waitFor(() => asked[0])).reply.writeHead(429, { "Retry-After": "1" }).end();
    await waitFor(() => asked[1]);
    assert.equal((await scene.becomes(first, "processing")).attempts, 1);

    const second = await scene.push(2);
    await asked[1].hungUp;
    await scene.becomes(first, "superseded");
    (await waitFor(() => asked[2])).reply.end("LGTM");
    await scene.becomes(second, "completed");
    assert.deepEqual(await waitFor(async () => (await scene.published())[0]), { body: "LGTM" });
    assert.equal(await scene.output(second), `reviewing ${asked[2].head}\n`);

    const last = await scene.add();
    await waitFor(() => asked[3]);
    worker.kill("SIGTERM");
    assert.deepEqual(await worker.ended, [0, null], worker.log);
    assert.equal((await scene.becomes(last, "pending")).attempts, 0);
  });

  it("runs the manual's example of enqueueing and publishing, begun before the server's first start", async (test) => {
    const scene = await Scene.open(test);
    await scene.kill();
    rmSync(join(scene.folder, "headway-data"), { recursive: true });
    let tried = false;
    scene.fate = () => void (tried = true);
    scene.example(1);
    await waitFor(() => tried);
    await scene.start();
    const item = await waitFor(async () => (await scene.items()).find(({ state }) => state === "completed"));
    await waitFor(async () => (await scene.items("publications")).length === 2);
    assert.deepEqual(
      (await scene.items("publications")).map((each) => [each.subject, each.group, each.from_item]),
      ["security", "style"].map((subject) => [subject, "acme", item.id]),
    );
  });

  it("goes on through restarts, in the middle of a run and before its report", async (test) => {
    const scene = await Scene.open(test);
    const { handler, runs, nth } = heldRuns();
    const id = await scene.push(1);
    scene.work(handler, { concurrency: 2 });
    const run = await nth(0);
    run.log("before");
    await waitFor(() => scene.output(id));
    await scene.kill();
    run.log("during");
    await waitFor(() => scene.warnings.some((line) => line.includes("cannot claim yet")));
    await scene.start();
    await waitFor(async () => (await scene.output(id)).includes("during"));

    await scene.kill();
    run.log("after");
    run.end("result");
    await waitFor(() => scene.warnings.some((line) => line.includes("cannot report yet")));
    await scene.start();
    assert.equal((await scene.becomes(id, "completed")).attempts, 1);
    assert.equal(await scene.output(id), "before\nduring\nafter\n");
    assert.deepEqual([runs.length, run.signal.aborted], [1, false]);
    assert.equal(await waitFor(async () => (await scene.published())[0]), "result");
  });

  it("does each thing once, although every other reply is lost", async (test) => {
    const scene = await Scene.open(test);
    const replies = {};
    scene.fate = (action, part) => {
      if (part === "reply") return (replies[action] = (replies[action] ?? 0) + 1) % 2 ? "lose" : "pass";
    };
    const { handler, runs, nth } = heldRuns();
    await scene.add();
    const stop = scene.work(handler);
    const run = await nth(0);
    run.log("één");
    await waitFor(() => scene.output(run.item.id));
    run.log("twee");
    run.end(new Result("result", { repository: "acme/app", number: 7 }));
    await waitFor(() => replies.finish === 2);
    await stop();

    const [item, ...others] = await scene.items();
    assert.deepEqual([others, runs.length], [[], 1]);
    assert.deepEqual(causes(item), ["arrived", "claimed", "reported"]);
    assert.equal(await scene.output(item.id), "één\ntwee\n");
    assert.deepEqual(await scene.published(), ["result"]);
  });

  it("releases an item that it was granted and never heard of, when it stops", async (test) => {
    const scene = await Scene.open(test);
    const { handler, runs } = heldRuns();
    const id = await scene.add();
    let swallowed = 0;
    scene.fate = (_, part) => (part === "reply" && swallowed++ === 0 ? "swallow" : "pass");
    const stop = scene.work(handler);
    await waitFor(() => swallowed);
    await stop();
    const item = await scene.ask(`items/${id}`);
    assert.deepEqual([item.state, item.attempts, runs], ["pending", 0, []]);
  });

  it("hears of a cancellation, but not of staleness if it is not to", async (test) => {
    const scene = await Scene.open(test);
    const { handler, nth } = heldRuns();
    const id = await scene.push(1);
    scene.work(handler, { cancelStale: false });
    const run = await nth(0);
    await scene.push(2);
    // The second piece is sent only once the answer to the first, which says `stale`, has been heard.
    for (const piece of ["one", "two"]) {
      run.write(piece);
      await waitFor(async () => (await scene.output(id)).includes(piece));
    }
    await scene.ask(`items/${id}/cancel`, { running: true });
    assert.equal(await why(run), "cancelled");
    assert.equal((await scene.becomes(id, "failed")).cancelled, true);
  });

  it("releases a stale item that nothing covers any more", async (test) => {
    const scene = await Scene.open(test);
    const id = await scene.add({ key: "k", version: 1 });
    let newer;
    scene.work(async (_, { signal }) => {
      if (newer) return;
      const interrupted = once(signal, "abort");
      newer = await scene.add({ key: "k", version: 2 });
      await interrupted;
      await scene.ask(`items/${newer}/cancel`, {});
      signal.throwIfAborted();
    });
    const item = await scene.becomes(id, "completed");
    assert.deepEqual([item.attempts, causes(item).includes("expired")], [1, false]);
  });

  it("publishes nothing once the server has ended its lease", async (test) => {
    const scene = await Scene.open(test, { lane: 'lease = "3s"\nmax_runtime = "3s"\nmax_attempts = 1' });
    const { handler, nth } = heldRuns({ heeding: false });
    const id = await scene.push(1);
    const stop = scene.work(handler);
    assert.equal(await why(await nth(0)), "lost");
    await scene.becomes(id, "failed");
    (await nth(0)).end("too late");
    await stop();
    assert.deepEqual(await scene.published(), []);
  });

  it("holds the group that is rate-limited, and goes on with the others", async (test) => {
    const scene = await Scene.open(test);
    const ids = [];
    for (const group of ["acme", "acme", "globex", "globex"]) ids.push(await scene.add({ group }));
    const ran = [];
    scene.work(({ group }) => {
      ran.push(group);
      if (group === "acme") throw new RateLimited(600_000);
    });
    await scene.becomes(ids[3], "completed");
    assert.deepEqual(ran.sort(), ["acme", "globex", "globex"]);
    assert.equal((await scene.becomes(ids[0], "pending")).attempts, 0);
    assert.equal((await scene.ask("lanes/webhooks/groups")).groups[0].limit, "held");
  });

  it("reads Retry-After in seconds or as a date, and waits a minute without one", () => {
    const wait = (headers) => RateLimited.from(new Response("", { headers })).inMs;
    const values = ["120", "0", "soon", "Sun, 06 Nov 1994 08:49:37 GMT", "Fri, 01 Jan 2999 00:00:00 GMT"];
    assert.deepEqual(
      [wait({}), ...values.map((value) => wait({ "Retry-After": value }))],
      [60_000, 120_000, 1000, 60_000, 1000, 365 * 86_400_000],
    );
  });

  it("reports what the handler throws, and a result that cannot be published", async (test) => {
    const scene = await Scene.open(test, { top: 'max_body = "32KiB"', lane: 'retry_delay = "1h"' });
    const address = { repository: "acme/app", number: 7 };
    const thrower = (thrown) => () => Promise.reject(thrown);
    const cases = [
      [thrower(new Error("no diff", { cause: new Error("refused") })), "retryable", /^no diff: refused$/],
      [thrower(new Fail("hopeless")), "failed", /^hopeless$/],
      [thrower(new Retry("again", { inMs: 0.5 })), "failed", /^again$/],
      [thrower("begins " + "é".repeat(9000)), "retryable", /^begins é+$/],
      [() => "of no pull request", "failed", /^its result was refused: .*needs a repository/],
      [() => new Result(1n, address), "failed", /BigInt/],
      [() => new Result("x".repeat(40_000), address), "failed", /^its result was refused: .*max_body/],
      [thrower(new Skip()), "skipped", /^$/],
    ];
    scene.work((item, run) => cases[item.payload][0](run));
    for (const [payload, [, state, error]] of cases.entries())
      assert.match((await scene.becomes(await scene.add({ payload }), state)).error ?? "", error);
    assert.match(await scene.output((await scene.items()).at(-1).id), /^Error: no diff\n +at /);
    assert.deepEqual(await scene.published(), []);
  });

  it("publishes why it failed, and says that the work found fault", async (test) => {
    const scene = await Scene.open(test);
    scene.work(({ number }) => {
      if (number) throw new Fail("no diff", { result: "it is too large" });
      return new Result(null, { verdict: "failed" });
    });
    await scene.becomes(await scene.push(1), "failed");
    assert.deepEqual(await waitFor(async () => (await scene.published())[0]), "it is too large");
    assert.equal((await scene.becomes(await scene.add(), "completed")).verdict, "failed");
  });

  it("sends an output that is larger than a request may be in pieces", async (test) => {
    const scene = await Scene.open(test, { top: 'max_body = "8KiB"' });
    const output = "€ and more\n".repeat(4000);
    scene.work((_, run) => run.write(output));
    const { id } = await scene.becomes(await scene.add(), "completed");
    assert.equal(await scene.output(id), output);
  });

  it("keeps its lineage while a handler whose lease has ended winds down, and no longer", async (test) => {
    const scene = await Scene.open(test, { lane: 'lease = "3s"\nmax_runtime = "3s"' });
    const { handler, runs, nth } = heldRuns({ heeding: false });
    await scene.push(1);
    scene.work(handler, { concurrency: 2, graceMs: 600_000 });
    assert.equal(await why(await nth(0)), "lost");
    await scene.push(2);
    assert.deepEqual((await scene.ask("lanes/webhooks/claim", { wait_ms: 1000 })).items, []);
    assert.equal(runs.length, 1);
    runs[0].end();
    (await nth(1)).end();
  });

  it("sends the end of a long output in whole characters, and its link", async (test) => {
    const scene = await Scene.open(test, { lane: "keep_output = 1000" });
    const { handler, nth } = heldRuns();
    const id = await scene.add();
    scene.work(handler);
    const run = await nth(0);
    run.link("https://ci.example/1");
    for (const byte of Buffer.from("€".repeat(5000))) run.write(Uint8Array.of(byte));
    assert.equal(await waitFor(() => scene.output(id)), "€".repeat(333));
    run.write("\x1b[32mdone\x1b[0m");
    run.end();
    assert.equal((await scene.becomes(id, "completed")).url, "https://ci.example/1");
    assert.equal(await scene.output(id), "€".repeat(332) + "done");
  });

  it("claims no more than it can run", async (test) => {
    const scene = await Scene.open(test);
    const { handler, runs, nth } = heldRuns();
    for (let n = 0; n < 4; ++n) await scene.add();
    scene.work(handler, { concurrency: 2 });
    (await nth(1)).end();
    (await nth(2)).log("running");
    await waitFor(() => scene.output(runs[2].item.id));
    assert.deepEqual(
      (await scene.items()).map(({ state }) => state),
      ["pending", "processing", "completed", "processing"],
    );
  });

  it("claims for each free place at once while there is a backlog", async (test) => {
    const scene = await Scene.open(test);
    const { handler, runs, nth } = heldRuns();
    for (let n = 0; n < 3; ++n) await scene.add();
    scene.work(handler, { concurrency: 3 });
    await nth(2);
    let claims = 0;
    scene.fate = (action) => (action === "claim" && ++claims ? "swallow" : "pass");
    for (const run of runs) run.end();
    // A claim that gets no answer is repeated, but not before it has been given up with a warning.
    await waitFor(() => claims >= 3 || scene.warnings.length > 0);
    assert(claims >= 3);
    scene.fate = () => "pass";
  });

  it("throws what the server refuses, and gives up enqueueing when that stays away", async (test) => {
    const scene = await Scene.open(test);
    const { url, token, headway } = scene;
    const stranger = new Headway({ url, token: "wrong" });
    await assert.rejects(stranger.work({ lane: "webhooks" }, assert.fail), { status: 401 });
    await assert.rejects(headway.work({ lane: "nope" }, assert.fail), { code: "not_found" });
    await assert.rejects(headway.work({ lane: "webhooks", concurrency: 0 }, assert.fail), RangeError);
    await assert.rejects(scene.add({ key: "" }), { code: "invalid_request", transient: false });
    assert.throws(() => new Headway({ url: "localhost:8081" }), /must begin with http/);
    const enqueueWith = (token) => new Headway({ url, token }).enqueue("webhooks", { payload: 1 });
    await assert.rejects(enqueueWith(""), /set HEADWAY_TOKEN/);
    await assert.rejects(enqueueWith("two\nlines"), { message: "the token must be one line of ASCII" });
    await scene.kill();
    const impatient = new Headway({ url, token, patienceMs: 1 });
    await assert.rejects(impatient.enqueue("webhooks", { payload: 1 }), { transient: true });
  });
});
