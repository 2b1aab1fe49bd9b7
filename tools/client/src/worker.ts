// Claims items while there is room for them.
import { randomUUID } from "node:crypto";
import { hostname } from "node:os";

import {
  type Connection,
  HeadwayError,
  insist,
  lanePath,
  longPollMs,
  repeatGapMs,
  silenceMs,
} from "./connection.js";
import { type Grant, type Handler, Lease, type Workplace } from "./lease.js";
import { Shutdown } from "./shutdown.js";
import { now, pauseUntil } from "./time.js";
import type { Schemas } from "./types.js";

export interface WorkOptions {
  lane: string;
  /** How many handlers run at once. By default 1. */
  concurrency?: number;
  /** The publication lane for what the handler returns. Without one, that is not published. */
  publishTo?: string;
  /** With false, a run is not interrupted when something newer covers its item. */
  cancelStale?: boolean;
  /** By default the lane's `lease`. */
  leaseMs?: number;
  /** How long a handler may need to end once it is interrupted. Its lineage waits that long. By default 5 s. */
  graceMs?: number;
  /** For the items' history. By default the host's name and the process id. */
  name?: string;
  /** Stops the worker, in place of SIGTERM and SIGINT. */
  signal?: AbortSignal;
  /** Takes a line about each failure. By default that goes to standard error. */
  warn?: (line: string) => void;
}

export class Worker<Payload> {
  readonly #place: Workplace<Payload>;
  readonly #concurrency: number;
  readonly #claim: Schemas["Claim"];
  #running = 0;
  #onRoom = () => {};
  #serverAway = false;

  constructor(connection: Connection, options: WorkOptions, handler: Handler<Payload>) {
    const { lane, publishTo, concurrency = 1, cancelStale = true, graceMs = 5000 } = options;
    if (!Number.isInteger(concurrency) || concurrency < 1)
      throw new RangeError(`concurrency is ${concurrency}, and must be a whole number from 1`);
    if (!(graceMs >= 0)) throw new RangeError(`graceMs is ${graceMs}, and must be 0 or more`);
    const sink = options.warn ?? ((line) => console.error("headway: %s", line));
    const warn = (line: string) => sink(`${lane}: ${line}`);
    const shutdown = new Shutdown(options.signal);
    this.#place = { connection, lane, handler, publishTo, cancelStale, shutdown, warn };
    this.#concurrency = concurrency;
    const worker = options.name ?? `${hostname()}:${process.pid}`;
    this.#claim = { worker, lease_ms: options.leaseMs, grace_ms: Math.ceil(graceMs) };
  }

  async run(): Promise<void> {
    const { shutdown } = this.#place;
    const failures: unknown[] = [];
    const fail = (failure: unknown) => {
      failures.push(failure);
      shutdown.begin();
    };
    await this.#dispatch(fail).catch(fail);
    await this.#untilFewerThan(1);
    if (failures.length > 0) throw failures[0];
  }

  async #dispatch(fail: (failure: unknown) => void): Promise<void> {
    const stopping = this.#place.shutdown.signal;
    while (!stopping.aborted) {
      const asked = now();
      const first = await this.#nextLease(longPollMs);
      if (!first) {
        await pauseUntil(asked + repeatGapMs, stopping);
        continue;
      }
      ++this.#running;
      void this.#workFrom(first)
        .catch(fail)
        .finally(() => {
          --this.#running;
          this.#onRoom();
        });
      await this.#untilFewerThan(this.#concurrency);
    }
  }

  /** Goes on while there is a backlog. So claims overlap and share the server's commits, but only one waits. */
  async #workFrom(first: Lease<Payload>): Promise<void> {
    for (let lease: Lease<Payload> | undefined = first; lease; lease = await this.#nextLease(0)) {
      await lease.work();
      if (this.#place.shutdown.signal.aborted) return;
    }
  }

  async #nextLease(waitMs: number): Promise<Lease<Payload> | undefined> {
    const asked = now();
    const grant = await this.#nextGrant(waitMs);
    return grant?.lease ? new Lease(this.#place, grant as Grant, asked) : undefined;
  }

  async #untilFewerThan(leases: number): Promise<void> {
    while (this.#running >= leases) await new Promise<void>((wake) => (this.#onRoom = wake));
  }

  async #nextGrant(waitMs: number): Promise<Schemas["Grant"] | undefined> {
    const { shutdown, warn } = this.#place;
    const id = randomUUID();
    try {
      return await insist(
        // While the server is away, an answer at once is how we learn that it is back.
        () => this.#ask(id, this.#serverAway ? 0 : waitMs, shutdown.signal),
        (failure) => {
          if (shutdown.signal.aborted) return false;
          if (!this.#serverAway) warn(`cannot claim yet: ${failure.message}`);
          return (this.#serverAway = true);
        },
      );
    } catch (failure) {
      if (!(failure instanceof HeadwayError && failure.transient)) throw failure;
    }
    // The server may have granted a lease that we never heard of, which would cost its item an attempt.
    return shutdown.allowing((outOfTime) => this.#ask(id, 0, outOfTime)).catch(() => undefined);
  }

  async #ask(claim_id: string, wait_ms: number, signal: AbortSignal): Promise<Schemas["Grant"]> {
    const { connection, lane, warn } = this.#place;
    const claim: Schemas["Claim"] = { ...this.#claim, claim_id, wait_ms };
    const path = lanePath(lane, "claim");
    const grant = await connection.post<Schemas["Grant"]>(path, claim, signal, wait_ms + silenceMs);
    if (this.#serverAway) warn("the server answers again");
    this.#serverAway = false;
    return grant;
  }
}
