// The tenants' day on a real BullMQ, 5,000 times as fast: bullmq-tenants.mjs PORT DAY_FILE
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

import { Queue, Worker } from "bullmq";

const MS_PER_SECOND = 0.2;
const [port, file] = process.argv.slice(2);
/** @type {{workers: number, jobs: {at: number, tenant: number, takes: number}[]}} */
const { workers, jobs } = JSON.parse(readFileSync(file, "utf8"));
const connection = { host: "127.0.0.1", port: Number(port) };
const queue = new Queue("tenants", { connection });
await queue.waitUntilReady();

const began = performance.now();
const second = () => (performance.now() - began) / MS_PER_SECOND;
/** @type {number[]} */
const waits = [];
let busy = 0;

/** @param {import("bullmq").Job} job */
async function run({ data }) {
  const started = second();
  if (data.tenant !== 0) waits.push(started - data.at);
  await sleep(data.takes * MS_PER_SECOND);
  busy += second() - started;
}

const worker = new Worker("tenants", run, { connection, concurrency: workers });
let completed = 0;
const done = new Promise((resolve) =>
  worker.on("completed", () => ++completed === jobs.length && resolve(0)),
);
for (const job of jobs) {
  if (job.at > second()) await sleep((job.at - second()) * MS_PER_SECOND);
  await queue.add("job", job);
}
await done;

waits.sort((a, b) => a - b);
console.log(
  JSON.stringify({ p95_s: waits[Math.floor(waits.length * 0.95)], busy: busy / second() / workers }),
);
await Promise.all([worker.close(), queue.close()]);
