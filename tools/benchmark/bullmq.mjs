// BullMQ's side of the benchmark: bullmq.mjs PORT PAYLOAD_FILE COUNT add|work
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";

import { Queue, Worker } from "bullmq";

const CLIENTS = 64;
const [port, file, total, mode] = process.argv.slice(2);
const count = Number(total);
const connection = { host: "127.0.0.1", port: Number(port) };
const payload = readFileSync(file, "utf8");
const queue = new Queue("inbox", { connection });
await queue.waitUntilReady();

/** @returns {Promise<Worker>} once every job is completed */
function work() {
  const worker = new Worker("inbox", async () => {}, { connection, concurrency: 4 * CLIENTS });
  let completed = 0;
  return new Promise((resolve) => worker.on("completed", () => ++completed === count && resolve(worker)));
}

/** @type {number[]} */
const spans = [];
let sent = 0;

async function produce() {
  while (sent++ < count) {
    const sentAt = performance.now();
    await queue.add("webhook", payload, { jobId: randomUUID() });
    spans.push(performance.now() - sentAt);
  }
}

const began = performance.now();
const [worker] = await Promise.all([
  mode === "work" ? work() : null,
  ...Array.from({ length: CLIENTS }, produce),
]);
const seconds = (performance.now() - began) / 1000;

const stored = await queue.getJobCountByTypes(worker ? "completed" : "waiting");
if (stored !== count) throw new Error(`${count} were acknowledged, but ${stored} are stored`);
spans.sort((a, b) => a - b);
const percentile = (/** @type {number} */ share) => spans[Math.floor(spans.length * share)];
console.log(JSON.stringify({ seconds, count, p50_ms: percentile(0.5), p99_ms: percentile(0.99) }));
await Promise.all([worker?.close(), queue.close()]);
