import { setMaxListeners } from "node:events";

/** How long a stopping worker goes on trying one request. */
const lastTriesMs = 3000;
/** npm passes on a Ctrl-C that the terminal has sent too. Only a later signal ends the process as usual. */
const echoMs = 1000;
const signals = ["SIGTERM", "SIGINT"] as const;

/** The end of one worker. It begins with the caller's signal or, if there is none, with the process's. */
export class Shutdown {
  readonly #begun = new AbortController();
  readonly signal: AbortSignal = this.#begun.signal;

  constructor(private readonly trigger: AbortSignal | undefined) {
    setMaxListeners(0, this.signal);
    if (trigger) trigger.addEventListener("abort", this.begin);
    else for (const name of signals) process.on(name, this.begin);
    if (trigger?.aborted) this.begin();
  }

  readonly begin = (): void => {
    this.trigger?.removeEventListener("abort", this.begin);
    setTimeout(() => signals.forEach((name) => process.off(name, this.begin)), echoMs).unref();
    this.#begun.abort();
  };

  /** Calls back at once if it has begun. Returns the function that takes the listener off again. */
  onBegin(listener: () => void): () => void {
    if (this.signal.aborted) listener();
    this.signal.addEventListener("abort", listener);
    return () => this.signal.removeEventListener("abort", listener);
  }

  /** Gives a request the signal that ends it, once it has kept the shutdown waiting for long enough. */
  async allowing<Reply>(
    request: (outOfTime: AbortSignal) => Promise<Reply>,
    patienceMs = lastTriesMs,
  ): Promise<Reply> {
    const outOfTime = new AbortController();
    let timer: NodeJS.Timeout | undefined;
    const forget = this.onBegin(() => (timer = setTimeout(() => outOfTime.abort(), patienceMs)));
    try {
      return await request(outOfTime.signal);
    } finally {
      forget();
      clearTimeout(timer);
    }
  }
}
