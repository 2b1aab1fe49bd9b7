// A bot that a lane forwards to is away or unwell.

import { peer } from "../support/peers.js";
import { A } from "../support/server.js";
import { story, until } from "../support/story.js";

const forwardingTo = (bot, timeout) =>
  `[lanes.webhooks.forward]\nurl = "${bot.url}"\ntimeout = "${timeout}"\n`;

story("a bot that is away has its next try shown, and can be tried now", async (s) => {
  const bot = await peer(s, (_, response) => response.end());
  await bot.stop();
  await s.server.restart(forwardingTo(bot, "30s"));
  const id = await s.server.push(A, 1);
  // Each try puts the next further off, until only the button can bring it about in time.
  await until(async () => {
    const { outage } = await s.server.api("lanes/webhooks");
    if (Date.parse(outage?.next_try_at) - Date.now() > 40_000) return true;
    await s.server.api("lanes/webhooks/try", {});
  });
  await s.open();
  await s.sees(/bot away It went .*, and the next try is in .*refused/, ".lane .banner");
  await s.visit(`item?id=${id}`);
  await s.sees("Waits for the bot", ".verdict");
  await bot.start();
  await s.press("Try now");
  await s.sees("completed", "h1");
});

story("Try now does not claim to try the bot of a lane that has been paused", async (s) => {
  const bot = await peer(s);
  await bot.stop();
  await s.server.restart(forwardingTo(bot, "30s"));
  await s.server.push(A, 1);
  await until(async () => (await s.server.api("lanes/webhooks")).outage);
  await s.stopTime();
  await s.open();
  await s.button("Try now").waitFor();
  await s.server.api("lanes/webhooks/pause", {});
  await s.press("Try now");
  await s.sees("cannot try its bot yet, since it is paused.", "#notice");
  await s.sees("it is not tried while the lane is paused", ".lane .banner");
});

story("a bot that answers 401 to everything gets a banner", async (s) => {
  const bot = await peer(s, (_, response) => response.writeHead(401).end());
  await s.server.restart(forwardingTo(bot, "30s"));
  await s.server.push(A, 1);
  await s.open();
  await s.sees(/bot in trouble.*it answered 401/, ".lane .banner");
});

story("a forge that refuses a status gets a banner with the permission", async (s) => {
  const forge = await peer(s, (_, response) => response.writeHead(403).end());
  await s.server.restart(
    `[sources.github]\nsecret = "env:GITHUB_WEBHOOK_SECRET"\napi = { url = "${forge.url}", token = "t" }\n[lanes.webhooks]\nstatus = true\n`,
  );
  await s.server.push(A, 1);
  await s.open();
  await s.sees(/cannot write.*Commit statuses: write/, ".lane .banner");
});

story("a bot that answers 502, or hangs, gets a banner", async (s) => {
  let hangs = false;
  const bot = await peer(s, (_, response) => hangs || response.writeHead(502).end());
  await s.server.restart(forwardingTo(bot, "1s"));
  await s.server.push(A, 1);
  await s.open();
  await s.sees(/bot in trouble.*it answered 502/, ".lane .banner");
  hangs = true;
  await s.server.push(A, 1, { number: 8 });
  await s.sees(/bot in trouble.*(has not answered|did not answer in time)/, ".lane .banner");
});
