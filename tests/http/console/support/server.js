// The real server on loopback, and what a forge and a worker would send it.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { createHmac, randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";

import { heldPort } from "./peers.js";

export const token = "test-token-0123456789abcdef";
const secret = "test-secret-0123456789abcdef";
const program = resolve(
  process.env.HEADWAY ?? new URL("../../../../build/headway", import.meta.url).pathname,
);

export const [A, B, C] = ["a1", "b2", "c3"].map((digits) => digits.repeat(20));

/** The settings of a token whose secret is `NAME+TOKEN`. */
export function tokenNamed(name, scopes, more = "") {
  return `[tokens.${name}]\nsecret = "${name}+${token}"\nscopes = ${JSON.stringify(scopes)}\n${more}\n`;
}

export class Server {
  folder = mkdtempSync(join(tmpdir(), "headway-console-"));

  constructor({ toml = "", flags = [] } = {}) {
    Object.assign(this, { toml, flags });
  }

  /** After a stop, it starts on the same data and ports. */
  async start() {
    this.hooks ??= `http://127.0.0.1:${await heldPort()}`;
    this.url ??= `http://127.0.0.1:${await heldPort()}`;
    const settings = `listen = "${new URL(this.hooks).host}"\napi_listen = "${new URL(this.url).host}"\n`;
    writeFileSync(join(this.folder, "headway.toml"), `${settings}api_token = "${token}"\n${this.toml}`);
    this.process = spawn(program, ["serve", "--config", "headway.toml", ...this.flags], {
      cwd: this.folder,
      env: { PATH: process.env.PATH, GITHUB_WEBHOOK_SECRET: secret },
      stdio: ["ignore", "ignore", "pipe"],
    });
    this.ended = once(this.process, "close");
    let log = "";
    await new Promise((ready, fail) => {
      this.process.stderr.on("data", (text) => {
        log += text;
        if (log.includes("API on")) ready();
      });
      this.ended.then(() => fail(new Error(`the server did not start:\n${log}`)), fail);
    });
    return this;
  }

  /** A crash and a start, perhaps with other settings. */
  async restart(toml = this.toml) {
    await this.stop();
    this.toml = toml;
    await this.start();
  }

  async stop() {
    this.process.kill("SIGKILL");
    await this.ended;
  }

  async remove() {
    await this.stop();
    rmSync(this.folder, { recursive: true });
  }

  /** A GET, or with a body a POST, which must succeed. */
  async api(path, body) {
    const response = await fetch(`${this.url}/v1/${path}`, {
      method: body ? "POST" : "GET",
      headers: { Authorization: `Bearer ${token}` },
      body: typeof body === "object" ? JSON.stringify(body) : body,
    });
    assert(response.ok, await response.clone().text());
    return response.json();
  }

  /** Returns the item's id. */
  async hook(event, payload, { delivery = randomUUID(), signedWith = secret, status = 202 } = {}) {
    const body = JSON.stringify(payload);
    const signature = `sha256=${createHmac("sha256", signedWith).update(body).digest("hex")}`;
    const headers = {
      "X-GitHub-Event": event,
      "X-GitHub-Delivery": delivery,
      "X-Hub-Signature-256": signature,
    };
    const response = await fetch(`${this.hooks}/hooks/github`, { method: "POST", headers, body });
    assert.equal(response.status, status);
    return (await response.json()).id;
  }

  push(sha, second, { number = 7, repository = "acme/app", action = "synchronize", ...sending } = {}) {
    const updated_at = new Date(Date.UTC(2024, 0, 1, 0, 0, second)).toISOString();
    const pull_request = { number, head: { sha }, updated_at };
    return this.hook(
      "pull_request",
      { action, number, pull_request, repository: { full_name: repository } },
      sending,
    );
  }

  /** Posts so many items, each with these fields, and returns their ids. */
  enqueue(count, fields = {}, lane = "webhooks") {
    const post = async () => (await this.api(`lanes/${lane}/items`, { payload: {}, ...fields })).id;
    return Promise.all(Array.from({ length: count }, post));
  }

  item(id) {
    return this.api(`items/${id}`);
  }

  heartbeat(lease, said = {}) {
    return this.api(`lanes/webhooks/leases/${lease}/heartbeat`, said);
  }

  finish(lease, outcome, report = {}) {
    return this.api(`lanes/webhooks/leases/${lease}/finish`, { outcome, ...report });
  }

  /** Claims an item, and reports the outcome if one is given. */
  async work(outcome, { lane = "webhooks", worker = "plan-1", max_items, lease_ms, ...report } = {}) {
    const { lease } = await this.api(`lanes/${lane}/claim`, { worker, max_items, lease_ms });
    if (lease && outcome) await this.api(`lanes/${lane}/leases/${lease}/finish`, { outcome, ...report });
    return lease;
  }
}
