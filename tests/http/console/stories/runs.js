// Watching a run, and stopping it.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";

import { A } from "../support/server.js";
import { story } from "../support/story.js";

story("a run is cancelled once confirmed, and fails when its worker has stopped", async (s) => {
  const id = await s.server.push(A, 1);
  const lease = await s.server.work();
  await s.open(`item?id=${id}`);
  await s.press("Cancel run");
  await s.press("Stop it");
  await s.sees("processing cancelling", "h1");
  await s.reads("main button", []);
  assert.deepEqual((await s.server.heartbeat(lease)).cancelled, [id]);
  await s.server.finish(lease, "retry");
  await s.refresh();
  await s.sees("failed cancelled", "h1");
});

story(
  "output is text that follows a live run, until its reader scrolls away; earlier attempts keep theirs",
  async (s) => {
    const id = await s.server.push(A, 1);
    await s.server.work("retry", { output: "<b>first</b> \u001b[31mtry\u001b[0m", retry_in_ms: 0 });
    const lease = await s.server.work();
    await s.open(`item?id=${id}`);
    await s.sees("Nothing yet.");
    const output = s.page.locator(".output");
    const below = () => output.evaluate((box) => box.scrollHeight - box.scrollTop - box.clientHeight);
    const print = async (word, lines) => {
      await s.server.heartbeat(lease, { output: `${word}\n`.repeat(lines) });
      await s.refresh();
      await s.sees(word, ".output");
    };
    await print("planning", 100);
    await print("applying", 100);
    assert((await below()) < 2);
    await output.evaluate((box) => box.scrollTo(0, 0));
    await print("cleaning", 1000);
    assert((await below()) > 1000);
    await s.sees("were not kept", ".output");
    await output.evaluate((box) => box.scrollTo(0, box.scrollHeight));
    await s.sees("The last 4 KiB of 10.5 KiB.");
    await s.follow("Attempt 1");
    await s.reads(".output", ["<b>first</b> try"]);
  },
  { server: { toml: '[lanes.webhooks]\nkeep_output = "4KiB"\n' } },
);

story("a worker's url is a link only if it is http or https", async (s) => {
  const id = await s.server.push(A, 1);
  const lease = await s.server.work();
  await s.open(`item?id=${id}`);
  const urls = {
    "https://ci.example/7": 1,
    "javascript:alert('http://')": 0,
    "http://ci.example/8": 1,
    "//ci.example": 0,
  };
  for (const [url, links] of Object.entries(urls)) {
    await s.server.heartbeat(lease, { url });
    await s.refresh();
    await s.sees(`link: ${url}`, ".verdict");
    assert.equal(await s.page.getByRole("link", { name: url }).count(), links, url);
  }
});

story("markup in a payload, key, head, worker or error stays text, and numbers stay whole", async (s) => {
  const markup = `</pre><img src=x onerror='document.title=1'><script>document.title=1</script>&amp;`;
  const payload = `{"title":${JSON.stringify(markup)},"id":12345678901234567890123}`;
  const fields = `"key":${JSON.stringify(markup)},"head":${JSON.stringify(markup)}`;
  const { id } = await s.server.api("lanes/webhooks/items", `{${fields},"payload":${payload}}`);
  await s.server.work("failed", { worker: markup, error: markup });
  await s.open();
  await s.page.locator("table").getByRole("link", { name: markup }).click();
  await s.sees(markup, "h1");
  await s.sees(`claimed by ${markup}`, ".trail");
  await s.page.goto(`${s.server.url}/#/item?id=${id}`);
  assert.equal(
    await s.page.locator(".payload").innerText(),
    `{\n  "title": "${markup}",\n  "id": 12345678901234567890123\n}`,
  );
  assert.equal(await s.page.locator(".error").innerText(), markup);
  assert.equal(await s.page.locator("main img, main script").count(), 0);
  const [download] = await Promise.all([
    s.page.waitForEvent("download"),
    s.page.getByText("Download").click(),
  ]);
  assert.equal(await readFile(await download.path(), "utf8"), payload);
  const policy = (await fetch(s.server.url)).headers.get("Content-Security-Policy");
  assert.match(policy, /^default-src 'none'; script-src 'self';/);
});
