// Getting webhooks in, and learning why some did not come.

import { peer } from "../support/peers.js";
import { A, B } from "../support/server.js";
import { story } from "../support/story.js";

story(
  "an empty server leads to a first delivery, and shows it arrive",
  async (s) => {
    await s.open();
    await s.sees(`${s.server.hooks}/hooks/github`, ".steps");
    await s.sees("in the variable GITHUB_WEBHOOK_SECRET", ".steps");
    await s.sees(`headway work --lane webhooks --api ${s.server.url} -- `, ".steps");
    await s.server.hook("star", { action: "created" });
    await s.refresh();
    await s.sees("star.created is ignored", ".steps");
    await s.server.push(A, 1);
    await s.sees("The first delivery has arrived: pull_request.synchronize in github:acme/app#7", ".banner");
    await s.sees("headway work --lane webhooks --", ".banner");
  },
  { server: { toml: '[sources.github]\nsecret = "env:GITHUB_WEBHOOK_SECRET"\nignore = ["star"]\n' } },
);

story("webhooks with a wrong secret bring a warning with source, cause and time", async (s) => {
  for (const head of [A, B]) await s.server.push(head, 1, { signedWith: "another secret", status: 401 });
  await s.open();
  await s.sees(/2 webhooks for source github, the last (just now|.* ago): .*signature/i, ".banner");
  await s.follow("Details");
  await s.sees("bad_signature", "table");
  await s.find("acme/app#7");
  await s.sees("It may be among the refused");
});

story(
  "each unknown path is counted apart, and none hides a wrong secret, whose warning ends when it is mended",
  async (s) => {
    await s.server.push(A, 1, { signedWith: "another secret", status: 401 });
    for (const path of ["one", "one", "two", "three", "four", "five"])
      await fetch(`${s.server.hooks}/hooks/${path}`, { method: "POST" });
    await s.open();
    await s.sees("1 webhook for source github", ".banner");
    await s.sees("1 webhook for /hooks/five", ".banner");
    await s.sees("And 3 other webhooks.", ".banner");
    await s.server.push(A, 1);
    await s.page.locator(".banner", { hasText: "for source github" }).waitFor({ state: "detached" });
    await s.follow("Details");
    await s.sees(/^\/hooks\/one.*configured2/, "tr");
    await s.sees(/bad_signature.*A webhook with the right secret followed/, "tr");
  },
);

story("downtime shows wherever it may explain a missing push", async (s) => {
  await s.server.push(A, 1);
  await s.server.restart();
  await s.server.push(A, 1, { number: 8 });
  await s.open();
  await s.sees("The server was down for up to", ".banner");
  await s.follow("Details");
  await s.sees("a crash or a kill", "table");
  for (const [name, landmark] of Object.entries({ [B]: "Nothing found", "app#7": "Timeline" })) {
    await s.find(name);
    await s.sees(landmark);
    await s.sees("The server was down", ".banner");
  }
  await s.find("app#8");
  await s.sees("github:acme/app#8", "h1");
  await s.reads(".banner", []);
});

story("a source's recovery has a line, and a warning while it fails", async (s) => {
  let status = 500;
  const forge = await peer(s, (_, response) => response.writeHead(status).end("[]"));
  await s.server.restart(`
    [sources.github]
    api = { url = "${forge.url}", token = "forge-token" }
    recovery = { hooks = ["/repos/acme/app/hooks/1"], interval = "200ms" }
  `);
  await s.open();
  await s.sees(/Source github: Recovery of deliveries began to fail .*500/, ".banner");
  status = 200;
  await s.follow("Sources");
  await s.sees(/Recovery of deliveries last ran .*, and has recovered 0\./);
  await s.follow("Overview");
  await s.sees("First steps");
  await s.reads(".banner .badge", ["downtime"]);
});
