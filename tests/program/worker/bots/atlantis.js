// A stand-in for Atlantis. It answers 200 at once and works in the background, counts that work only a
// moment later, fails a second command for a pull request on a lock, ignores `reopened` and drafts, and
// after SIGINT drops what it is sent. An operation lasts until the file `go` exists.
import { createHmac } from "node:crypto";
import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

import { bodyOf, secret, serve } from "./serve.js";

const status = { shutting_down: false, in_progress_operations: 0 };
const locked = new Set();
const planned = new Map();

/**
 * @param {number} number
 * @param {() => string} work
 */
async function operate(number, work) {
  await sleep(10);
  if (status.shutting_down) return console.log(`dropped #${number}`);
  if (locked.has(number)) return console.log(`locked #${number}`);
  locked.add(number);
  status.in_progress_operations += 1;
  console.log(`${work()} #${number}`);
  while (!existsSync("go")) await sleep(10);
  status.in_progress_operations -= 1;
  locked.delete(number);
}

/** @param {any} payload */
function react({ action, number, pull_request: pull, issue, comment }) {
  const command = comment?.body.replaceAll(/[`"'\\]/g, "").trim();
  if (command === "atlantis cancel") {
    console.log(`cancel #${issue.number}`);
  } else if (command === "atlantis apply") {
    void operate(issue.number, () => `apply ${planned.get(issue.number)}`);
  } else if (pull && !pull.draft && ["opened", "synchronize", "ready_for_review"].includes(action)) {
    void operate(number, () => `plan ${planned.set(number, pull.head.sha).get(number)}`);
  }
}

process.on("SIGINT", () => (status.shutting_down = true));

serve(async (request, response) => {
  await sleep(1); // After a stall, work that is overdue is counted first.
  if (request.url === "/status") return void response.end(JSON.stringify(status));
  const body = await bodyOf(request);
  const signature = `sha256=${createHmac("sha256", secret).update(body).digest("hex")}`;
  if (request.url === "/events" && request.headers["x-hub-signature-256"] === signature)
    react(JSON.parse(body));
  else response.statusCode = 400;
  response.end();
});
