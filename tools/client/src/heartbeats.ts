// Keeps a lease alive, hears what the server says of it, and knows when it must have run out.
import { type Connection, HeadwayError, longPollMs, repeatGapMs, silenceMs } from "./connection.js";
import type { Interrupted } from "./endings.js";
import type { Piece, Progress } from "./progress.js";
import { now, pauseUntil } from "./time.js";
import type { Schemas } from "./types.js";

/** Work that is done sooner needs no heartbeat. */
const firstHeartbeatMs = 100;
const minSilenceMs = 1000;
/** We learn of a renewal only when its heartbeat has waited, so an outage may cost two waits of the period. */
const heartbeatsPerPeriod = 8;
/** The server writes all that it keeps each time, so a long output is sent less often. */
const outputGapMs = (kept: number) => Math.min(5000, 500 + kept / 16);

export interface Terms {
  /** Where its heartbeats go. */
  path: string;
  periodMs: number;
  expiresInMs: number;
  /** When the claim was sent. */
  askedAt: number;
}

export class Heartbeats {
  /** The server has said that the lease is over. */
  lost = false;
  /** Is settled once the lease is known to hold, or `lost` has been heard. */
  readonly confirmed: Promise<void>;

  readonly #ended = new AbortController();
  readonly #loops: Promise<unknown>;
  #deadline = 0;
  #timer: NodeJS.Timeout | undefined;

  constructor(
    private readonly connection: Connection,
    private readonly terms: Terms,
    private readonly progress: Progress,
    private readonly hear: (news: Interrupted["why"]) => void,
  ) {
    this.confirmed = this.#confirm();
    this.#loops = this.confirmed.then(() => Promise.all([this.#renew(), this.#sendProgress()]));
  }

  async end(): Promise<void> {
    this.#ended.abort();
    await this.#loops;
    clearTimeout(this.#timer);
  }

  /** Sends the output that there is by now, in as many pieces as the server needs. */
  async flush(): Promise<void> {
    for (let more = true; more;) {
      const piece: Piece | undefined = this.progress.unsent();
      if (!piece) return;
      more = this.progress.backlogged;
      const failure = await this.#beat(piece);
      if (failure?.transient) return;
      if (failure?.status === 413 && this.progress.wasTooLarge(piece)) more = true;
      else this.progress.wasSent(piece);
    }
  }

  /** A process that was frozen while its claim waited finds an answer whose item another has by now. */
  async #confirm(): Promise<void> {
    const { askedAt, periodMs, expiresInMs } = this.terms;
    if (now() < askedAt + periodMs / heartbeatsPerPeriod)
      return this.#extendTo(Math.min(askedAt + periodMs, now() + expiresInMs));
    const latest = now() + expiresInMs;
    while (await this.#beat({ wait_ms: 0 }))
      if (now() >= latest || !(await this.#lastsUntil(now() + firstHeartbeatMs))) return this.hear("lost");
  }

  async #renew(): Promise<void> {
    const waitMs = Math.floor(Math.min(this.terms.periodMs / heartbeatsPerPeriod, longPollMs));
    // Only a heartbeat that follows an answered one waits. Any other is needed at once.
    let answered = false;
    let next = now() + Math.min(waitMs, firstHeartbeatMs);
    while (await this.#lastsUntil(next)) {
      const wait_ms: number = answered ? waitMs : 0;
      const began = now();
      answered = (await this.#beat({ wait_ms })) === undefined;
      next = answered && wait_ms === 0 ? began : began + Math.min(waitMs, repeatGapMs);
    }
  }

  /** Apart from the long poll, so that output does not wait for it. */
  async #sendProgress(): Promise<void> {
    while (await this.#lastsUntil(now() + outputGapMs(this.progress.kept))) await this.flush();
  }

  async #lastsUntil(time: number): Promise<boolean> {
    await pauseUntil(time, this.#ended.signal);
    return !this.#ended.signal.aborted && !this.lost;
  }

  /** Returns the failure, if there is one. */
  async #beat(fields: Schemas["Heartbeat"]): Promise<HeadwayError | undefined> {
    const { path, periodMs } = this.terms;
    // One that gets no answer is given up while there is still time for another.
    const timeoutMs = (fields.wait_ms ?? 0) + Math.min(Math.max(periodMs / 6, minSilenceMs), silenceMs);
    const sent = now();
    try {
      const heard = await this.connection.post<Schemas["Renewal"]>(
        path,
        fields,
        this.#ended.signal,
        timeoutMs,
      );
      // The renewal came after `sent`. It is for less than a period if the lease is nearing `max_runtime`.
      this.#extendTo(Math.min(sent + periodMs, now() + heard.expires_in_ms));
      if (heard.cancelled.length > 0) this.hear("cancelled");
      else if (heard.stale.length > 0) this.hear("stale");
      return undefined;
    } catch (failure) {
      if (!(failure instanceof HeadwayError)) throw failure;
      this.lost ||= failure.code === "lease_lost";
      if (this.lost) this.hear("lost");
      return failure;
    }
  }

  /** From then on another worker may have the item, although this one cannot reach the server to hear so. */
  #extendTo(deadline: number): void {
    if (deadline <= this.#deadline) return;
    this.#deadline = deadline;
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.hear("lost"), Math.max(0, deadline - now()));
  }
}
