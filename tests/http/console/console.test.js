import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { after, test } from "node:test";

import { launchBrowser, Server, token } from "./fixture.js";

const browser = await launchBrowser();
after(() => browser.close());

const [A, B, C] = ["a1", "b2", "c3"].map((digits) => digits.repeat(20));

/** A story gets a server and a tab of its own. It fails too if the page throws, breaks its content
 * policy or talks to anyone else. */
function story(name, tell, { server: settings, ...tab } = {}) {
  test(name, async (t) => {
    const server = await new Server(settings).start();
    const page = await browser.newPage(tab);
    t.after(() => page.close().then(() => server.remove()));
    const faults = [];
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (line) => /Content Security|Trusted/.test(line.text()) && faults.push(line.text()));
    page.on("request", (request) => request.url().includes(server.url) || faults.push(request.url()));
    await tell({
      server,
      page,
      async open(address = "", secret = token) {
        await page.goto(`${server.url}/#token=${secret}`);
        await page.getByRole("heading", { name: "Overview" }).waitFor();
        if (address) await page.goto(`${server.url}/#/${address}`);
      },
      sees: (text, within = "body") => page.locator(within).getByText(text).first().waitFor(),
      press: (label) => page.getByRole("button", { name: label, exact: true }).click(),
      async find(text) {
        await page.getByRole("searchbox").fill(text);
        await page.keyboard.press("Enter");
      },
    });
    assert.deepEqual(faults, []);
  });
}

story("a superseded push is found however it is named, with its successor and the rule", async (s) => {
  const a = await s.server.push(A, 1, { delivery: "delivery-a" });
  await s.server.push(B, 2);
  const c = await s.server.push(C, 3);
  await s.server.work();
  await s.open();
  for (const name of [A.slice(0, 7), "delivery-a", `https://github.com/acme/app/commit/${A}`]) {
    await s.find(name);
    await s.sees(`Superseded by item ${c} (c3c3c3c), which has a newer version.`, ".verdict");
    assert.match(await s.page.locator(".timeline > [aria-current]").innerText(), new RegExp(`item ${a} `));
    await s.page.getByRole("link", { name: "Overview" }).click();
    await s.sees("Latest arrivals");
  }
  for (const name of ["Acme/App#7", "https://github.com/acme/app/pull/7/files"]) {
    await s.find(name);
    await s.sees("Running on plan-1", ".verdict");
    assert.deepEqual(await s.page.locator(".timeline .badge").allInnerTexts(), [
      "processing",
      "superseded",
      "superseded",
    ]);
    await s.page.goBack();
    await s.sees("Latest arrivals");
  }
  await s.find("acme/app#8");
  await s.sees("Nothing found");
});

story("the overview follows the server, with each total as its own figure", async (s) => {
  await s.open();
  await s.sees("Nothing has arrived yet");
  for (const [second, head] of [A, B, C].entries()) await s.server.push(head, second);
  await s.server.work("completed");
  const lane = s.page.getByRole("region", { name: "Lane webhooks" });
  await lane.getByText("67% of all finished work").waitFor();
  assert.deepEqual(await lane.locator(".figure strong").allInnerTexts(), ["2", "1", "2", "0", "0", "0"]);
  await lane.locator("rect.superseded").first().waitFor();
});

story("a waiting push says that its lane is paused, and the lane can be resumed there", async (s) => {
  await s.server.push(A, 1);
  await s.open("items?lane=webhooks");
  await s.sees("Newest first");
  await s.press("Pause");
  await s.sees("Lane webhooks is paused.", "#notice");
  await s.page.getByRole("link", { name: "github:acme/app#7" }).click();
  await s.sees("paused", ".verdict");
  await s.press("Resume");
  await s.sees("no worker", ".verdict");
  assert.equal((await s.server.api("lanes/webhooks")).paused, false);
});

story("an item is parked, cancelled and forced, the last two only once confirmed", async (s) => {
  const id = await s.server.push(A, 1);
  const stored = () => s.server.api(`items/${id}`);
  await s.open(`item?id=${id}`);
  await s.press("Park");
  await s.sees("parked", "h1");
  await s.press("Cancel");
  await s.press("Not now");
  assert.equal((await stored()).state, "parked");
  await s.press("Cancel");
  await s.press("Cancel the item");
  await s.sees("failed", "h1");
  await s.press("Force");
  await s.press("Force it");
  await s.sees("pending", "h1");
  assert.equal((await stored()).forced, true);
});

story("failed items are filtered, paged and all retried", async (s) => {
  await Promise.all(Array.from({ length: 60 }, () => s.server.api("lanes/webhooks/items", { payload: {} })));
  const { lease } = await s.server.api("lanes/webhooks/claim", { max_items: 55 });
  await s.server.api(`lanes/webhooks/leases/${lease}/finish`, { outcome: "failed" });
  await s.open("items?lane=webhooks");
  await s.page.getByLabel("state").selectOption("failed");
  await s.page.locator("a[href*='state=failed']", { hasText: "Next page" }).click();
  await s.sees("First page");
  assert.deepEqual(await s.page.locator("tbody .badge").allInnerTexts(), Array(5).fill("failed"));
  await s.press("Retry all failed");
  await s.press("Retry them");
  await s.sees("Retried 55 items.", "#notice");
  assert.equal((await s.server.api("lanes/webhooks")).depth.pending, 60);
});

story("markup in a payload, key, head, worker or error stays text, and numbers stay whole", async (s) => {
  const markup = `</pre><img src=x onerror='document.title=1'><script>document.title=1</script>&amp;`;
  const payload = `{"title":${JSON.stringify(markup)},"id":12345678901234567890123}`;
  const fields = `"key":${JSON.stringify(markup)},"head":${JSON.stringify(markup)}`;
  const { id } = await s.server.api("lanes/webhooks/items", `{${fields},"payload":${payload}}`);
  await s.server.work("failed", { worker: markup, error: markup });
  await s.open();
  await s.page.getByRole("link", { name: markup }).click();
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

story("a deep link survives signing in, and a wrong token is named as such", async (s) => {
  const id = await s.server.push(A, 1);
  await s.page.goto(`${s.server.url}/#/item?id=${id}`);
  await s.page.getByLabel("API token").fill("wrong");
  await s.press("Sign in");
  await s.sees("The server does not know that token.");
  await s.page.getByLabel("API token").fill(token);
  await s.press("Sign in");
  await s.sees(`Item ${id}`, "h1");
  await s.press("Sign out");
  await s.page.reload();
  await s.page.getByLabel("API token").waitFor();
});

const reader = `[tokens.reader]\nsecret = "reader+${token}"\nscopes = ["read"]\n`;
story(
  "a link's token leaves the address, and an action outside its scope says so",
  async (s) => {
    await s.open("", `reader+${token}`);
    assert.equal(s.page.url(), `${s.server.url}/#/`);
    await s.page.getByRole("button", { name: "Pause" }).first().click();
    await s.sees(/^Pause failed: .*admin/, "#notice");
  },
  { server: { toml: reader } },
);

story(
  "an open server needs no sign-in",
  async (s) => {
    await s.page.goto(s.server.url);
    await s.sees("Nothing has arrived yet");
  },
  { server: { flags: ["--open"] } },
);

story("an outage keeps the screen and what is typed, says so, and ends by itself", async (s) => {
  await s.server.push(A, 1);
  await s.open("items");
  await s.page.getByLabel("delivery id").fill("half typed");
  await s.server.stop();
  await s.sees("The server does not answer.", ".outage");
  await s.sees("github:acme/app#7", "table");
  await s.server.start();
  await s.server.push(B, 1, { number: 8 });
  await s.sees("github:acme/app#8", "table");
  await s.page.keyboard.type(" on");
  assert.equal(await s.page.getByLabel("delivery id").inputValue(), "half typed on");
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
    await s.press("Cancel them");
    await s.sees("Cancelled 3", "#notice");
    const { items } = await s.server.api("items?state=pending");
    assert.deepEqual(
      items.map((item) => item.group),
      ["calm"],
    );
  },
  { server: { toml: '[lanes.webhooks]\ngroup = "{owner}"\n' } },
);

story("a review and its publication lead to each other", async (s) => {
  const id = await s.server.push(A, 1);
  await s.server.work("completed", { publish: { lane: "publications", payload: 1 } });
  await s.open(`item?id=${id}`);
  await s.page.getByRole("link", { name: "acme/app#7", exact: true }).click();
  await s.sees(`It is the result of item ${id}.`, ".verdict");
  const { items } = await s.server.api("items?lane=publications");
  await s.open(`item?id=${items[0].id}`);
  await s.page.getByRole("link", { name: `Item ${id}`, exact: true }).click();
  await s.sees("Its result went to lane publications", ".verdict");
});

story("the keyboard alone reaches an item and a search", async (s) => {
  const id = await s.server.push(A, 1);
  await s.open();
  await s.page.keyboard.press("i");
  await s.sees("Newest first");
  await s.page.keyboard.press("j");
  await s.page.keyboard.press("Enter");
  await s.sees(`Item ${id}`, "h1");
  await s.page.keyboard.type("/acme/app#7\n");
  await s.sees("Timeline");
});

story(
  "no screen is wider than a phone",
  async (s) => {
    const id = await s.server.push(A, 1, { repository: `acme/${"long".repeat(20)}` });
    await s.server.work();
    await s.open();
    const screens = {
      "": "Latest arrivals",
      items: "Newest first",
      [`item?id=${id}`]: "Payload",
      [`search?q=${A}`]: "Timeline",
      actors: "supervisor",
      "actor?kind=supervisor": "plan-1",
    };
    for (const [address, landmark] of Object.entries(screens)) {
      await s.page.goto(`${s.server.url}/#/${address}`);
      await s.sees(landmark, "main");
      assert(await s.page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), address);
    }
  },
  { viewport: { width: 360, height: 740 }, colorScheme: "dark" },
);
