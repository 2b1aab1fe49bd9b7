// How a handler can end, and the report that each ending comes to.
import { describe } from "./connection.js";
import type { Schemas } from "./types.js";

export type Report = Schemas["ReportOnAll"];

const maxErrorBytes = 4096;
const maxDelayMs = 365 * 24 * 3600_000;
/** For a service that does not say how long to stay away. */
const defaultHoldMs = 60_000;
/** A rate limit uses no attempt, so without a floor its item could come back without end or pause. */
const minHoldMs = 1000;

/** Throw it to try again after `inMs`. Any other error does the same, after the lane's own delay. */
export class Retry extends Error {
  override readonly name = "Retry";
  readonly inMs: number | undefined;

  constructor(message: string, options: { inMs?: number; cause?: unknown } = {}) {
    super(message, options);
    this.inMs = options.inMs;
  }
}

/** Throw it to fail the item with no further attempt. A `result` is published, as if it had been returned. */
export class Fail extends Error {
  override readonly name = "Fail";
  readonly result: unknown;

  constructor(message?: string, options: { result?: unknown; cause?: unknown } = {}) {
    super(message, options);
    this.result = options.result;
  }
}

/** Throw it to say that there was nothing to do. */
export class Skip extends Error {
  override readonly name = "Skip";
}

/** Throw it to give the attempt back, and keep the item's whole group or lane waiting for `inMs`. */
export class RateLimited extends Error {
  override readonly name = "RateLimited";
  readonly inMs: number;

  constructor(
    inMs = defaultHoldMs,
    readonly hold: Schemas["Hold"] = "group",
  ) {
    const wait = delayOf(Math.max(inMs, minHoldMs)) ?? defaultHoldMs;
    super(`rate-limited for ${wait / 1000} s`);
    this.inMs = wait;
  }

  /** Waits as long as the reply's `Retry-After` says, in seconds or as a date. */
  static from(reply: { headers: { get(name: string): string | null } }, hold?: Schemas["Hold"]): RateLimited {
    const after = reply.headers.get("retry-after") ?? "";
    return new RateLimited(
      /^[\d.]+$/.test(after) ? Number(after) * 1000 : Date.parse(after) - Date.now(),
      hold,
    );
  }
}

/** Return it in place of a bare payload, to say where the result goes, or that the work found fault. */
export class Result {
  constructor(
    readonly payload: unknown,
    readonly address: Partial<Omit<Schemas["ReportedResult"], "payload">> & Pick<Report, "verdict">,
  ) {}
}

const interruptions = {
  stale: "something newer covers the item",
  cancelled: "an operator has cancelled the item",
  lost: "the worker could not renew its lease in time",
  stopping: "the worker is stopping",
};

/** The `reason` of a run's signal. */
export class Interrupted extends Error {
  /** Libraries know an abort by this name, and do not repeat the call that it ended. */
  override readonly name = "AbortError";

  constructor(readonly why: keyof typeof interruptions) {
    super(interruptions[why]);
  }
}

function delayOf(ms: number | undefined): number | undefined {
  return ms === undefined || Number.isNaN(ms) ? undefined : Math.min(Math.max(Math.ceil(ms), 0), maxDelayMs);
}

/** A result that cannot be sent fails its item, since another run would end alike. */
function withResult(report: Report, result: unknown, publishTo: string | undefined): Report {
  const { payload, address } = result instanceof Result ? result : new Result(result, {});
  const { verdict, lane = publishTo, ...rest } = address;
  const judged = report.outcome === "completed" ? { ...report, verdict } : report;
  if (payload === undefined || payload === null) return judged;
  try {
    if (lane === undefined && result instanceof Result)
      throw new Error("it has no lane; give the worker `publishTo`");
    if (lane === undefined) return judged;
    // The copy is known to be JSON, and is the same in every repeat of the report.
    return { ...judged, publish: { ...rest, lane, payload: JSON.parse(JSON.stringify(payload)) } };
  } catch (cause) {
    return withoutResult(report, `its result cannot be sent: ${describe(cause)}`);
  }
}

export function withoutResult(report: Report, cause: string): Report {
  const error = report.error ? `${cause}\n${report.error}` : cause;
  return { ...report, outcome: "failed", error, verdict: undefined, publish: undefined };
}

export function reportOfReturn(returned: unknown, publishTo: string | undefined): Report {
  return withResult({ outcome: "completed" }, returned, publishTo);
}

export function reportOfThrow(thrown: unknown, publishTo: string | undefined): Report {
  if (thrown instanceof Skip) return { outcome: "skipped" };
  // The server would keep the end, but the cause comes first. Three bytes are for a character cut in two.
  const error = Buffer.from(describe(thrown)).toString("utf8", 0, maxErrorBytes - 3);
  if (thrown instanceof Fail) return withResult({ outcome: "failed", error }, thrown.result, publishTo);
  if (thrown instanceof RateLimited)
    return { outcome: "release", error, retry_in_ms: thrown.inMs, hold: thrown.hold };
  return { outcome: "retry", error, retry_in_ms: thrown instanceof Retry ? delayOf(thrown.inMs) : undefined };
}

export function reportOfInterruption({ why, message }: Interrupted): Report {
  // As with a lease that expires, the attempt is used. Otherwise a run that always ends so would never fail.
  if (why === "lost") return { outcome: "retry", error: message, retry_in_ms: 0 };
  return { outcome: why === "stale" ? "superseded" : "release" };
}
