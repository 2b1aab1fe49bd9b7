// One item, from its claim to its report.
import { format } from "node:util";

import { type Connection, HeadwayError, insist, lanePath } from "./connection.js";
import {
  Interrupted,
  type Report,
  reportOfInterruption,
  reportOfReturn,
  reportOfThrow,
  withoutResult,
} from "./endings.js";
import { Heartbeats } from "./heartbeats.js";
import { Progress } from "./progress.js";
import type { Shutdown } from "./shutdown.js";
import type { Item, Schemas } from "./types.js";

/** What a handler has besides its item. */
export interface Run {
  /** Aborted when the work should stop. Its `reason` is an `Interrupted`. */
  readonly signal: AbortSignal;
  /** Adds a line to the attempt's output, formatted as by `console.log`. */
  readonly log: (...parts: unknown[]) => void;
  /** Adds text, or bytes of UTF-8, to the attempt's output. */
  readonly write: (output: string | Uint8Array) => void;
  /** Gives the item a link to the run or its result. */
  readonly link: (url: string) => void;
}

export type Handler<Payload = unknown> = (item: Item<Payload>, run: Run) => unknown;

/** What all leases of a worker share. */
export interface Workplace<Payload> {
  connection: Connection;
  lane: string;
  handler: Handler<Payload>;
  publishTo: string | undefined;
  cancelStale: boolean;
  shutdown: Shutdown;
  warn: (line: string) => void;
}

/** A grant that has an item. */
export type Grant = { [Field in keyof Schemas["Grant"]]-?: NonNullable<Schemas["Grant"][Field]> };

/** A release would let the item start again. A retry fails it, and can still ask for a hold. */
function withoutRelease(report: Report): Report {
  return report.outcome === "release" ? { ...report, outcome: "retry" } : report;
}

/** What to say in place of a report that was refused, if that has left the item leased. */
function insteadOf(report: Report, { code, message, transient }: HeadwayError): Report | undefined {
  if (transient || code === "lease_lost" || code === "already_finished") return undefined;
  if (code === "not_covered") return { ...report, outcome: "release" };
  return report.publish && withoutResult(report, `its result was refused: ${message}`);
}

export class Lease<Payload> {
  readonly #interruption = new AbortController();
  readonly #item: Item<Payload>;
  readonly #progress: Progress;
  /** Its item starts at most once, and the handler has been called. */
  #spent = false;

  constructor(
    private readonly place: Workplace<Payload>,
    private readonly grant: Grant,
    private readonly askedAt: number,
  ) {
    this.#item = grant.items[0] as Item<Payload>;
    this.#progress = new Progress(grant.keep_output);
  }

  /** Holds the lease until the handler has ended, so that nothing else of its lineage runs beside it. */
  async work(): Promise<void> {
    const { connection, shutdown, cancelStale } = this.place;
    const { lease_ms: periodMs, expires_in_ms: expiresInMs } = this.grant;
    let running = true;
    const interrupt = (why: Interrupted["why"]) => {
      if (why === "stopping" && this.#spent) return;
      if (running && (why !== "stale" || cancelStale)) this.#interruption.abort(new Interrupted(why));
    };
    const terms = { path: this.#path("heartbeat"), periodMs, expiresInMs, askedAt: this.askedAt };
    const heartbeats = new Heartbeats(connection, terms, this.#progress, interrupt);
    const forget = shutdown.onBegin(() => interrupt("stopping"));
    try {
      await heartbeats.confirmed;
      const ending = await this.#run();
      running = false;
      const report = this.#spent ? withoutRelease(ending) : ending;
      // Even of a lease that is lost: it tells the server that the run has ended, which frees the lineage.
      await shutdown.allowing(
        (outOfTime) => this.#report(report, heartbeats, outOfTime),
        this.#spent ? periodMs : undefined,
      );
    } finally {
      forget();
      await heartbeats.end();
    }
  }

  async #run(): Promise<Report> {
    const { signal } = this.#interruption;
    const run: Run = {
      signal,
      log: (...parts) => this.#progress.write(format(...parts) + "\n"),
      write: (output) => this.#progress.write(output),
      link: (url) => this.#progress.link(url),
    };
    try {
      signal.throwIfAborted();
      this.#spent = this.#item.once === true;
      return reportOfReturn(await this.place.handler(this.#item, run), this.place.publishTo);
    } catch (thrown) {
      if (signal.aborted) return reportOfInterruption(signal.reason as Interrupted);
      const report = reportOfThrow(thrown, this.place.publishTo);
      if (thrown instanceof Error && thrown.stack && ["retry", "failed"].includes(report.outcome))
        run.log("%s", thrown.stack);
      return report;
    }
  }

  async #report(report: Report, heartbeats: Heartbeats, outOfTime: AbortSignal): Promise<void> {
    // An error's first line gives the cause. The rest may quote the payload.
    if (report.error && !heartbeats.lost) this.#warn(`${report.outcome}: ${report.error.split("\n")[0]}`);
    if (this.#progress.backlogged) await heartbeats.flush();
    const piece = this.#progress.unsent();
    let failure = await this.#send({ ...report, ...piece }, outOfTime);
    if (failure?.status === 413 && piece?.output) {
      await heartbeats.flush();
      failure = await this.#send(report, outOfTime);
    }
    if (!failure) return;
    const instead = insteadOf(report, failure);
    if (instead) await this.#report(instead, heartbeats, outOfTime);
    else if (failure.code === "lease_lost") this.#warn("its lease is lost, so its report does not count");
    else this.#warn(`cannot report: ${failure.message}`);
  }

  /** Returns the refusal, if there is one. */
  async #send(report: Report, outOfTime: AbortSignal): Promise<HeadwayError | undefined> {
    let failures = 0;
    try {
      await insist(
        () => this.place.connection.post(this.#path("finish"), report, outOfTime),
        (failure) => {
          if (++failures === 1) this.#warn(`cannot report yet: ${failure.message}`);
          return !outOfTime.aborted;
        },
      );
      return undefined;
    } catch (failure) {
      if (!(failure instanceof HeadwayError)) throw failure;
      return failure;
    }
  }

  #path(action: string): string {
    return lanePath(this.place.lane, "leases", this.grant.lease, action);
  }

  #warn(text: string): void {
    this.place.warn(`item ${this.#item.id} (${this.#item.key}): ${text}`);
  }
}
