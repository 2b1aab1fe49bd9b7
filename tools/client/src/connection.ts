// Requests to the API port, and their repeats.
import http from "node:http";
import https from "node:https";
import { inspect } from "node:util";

import { now, pauseUntil } from "./time.js";
import type { Schemas } from "./types.js";

/** Well under the minute after which proxies commonly give up on a request. */
export const longPollMs = 20_000;
/** How long the server may keep silent, beyond what it was asked to wait. */
export const silenceMs = 15_000;
/** The least time from one try to the next. */
export const repeatGapMs = 250;
/** An upload shows no progress, so it gets the time that it takes at this rate. */
const slowestBytesPerMs = 100;

/** The server refused a request, or did not answer it. */
export class HeadwayError extends Error {
  override readonly name = "HeadwayError";

  constructor(
    message: string,
    /** 0 if there was no reply. */
    readonly status: number,
    readonly code?: Schemas["ProblemCode"],
  ) {
    super(message);
  }

  /** Whether the same request may succeed later. It may also have taken effect already. */
  get transient(): boolean {
    return [0, 408, 429].includes(this.status) || this.status >= 500;
  }
}

/** An error's message and those of its causes, where `fetch` keeps what went wrong. */
export function describe(error: unknown, depth = 4): string {
  if (!(error instanceof Error)) return typeof error === "string" ? error : inspect(error, { depth: 0 });
  const cause: unknown = error instanceof AggregateError ? error.errors[0] : error.cause;
  const causes = cause === undefined || depth === 0 ? "" : describe(cause, depth - 1);
  return [error.message, causes].filter(Boolean).join(": ") || error.name;
}

export function lanePath(lane: string, ...rest: string[]): string {
  return ["v1", "lanes", lane, ...rest].map(encodeURIComponent).join("/");
}

function parse(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** It does without `fetch`, which on Node.js 18 can miss an abort and then wait for minutes. */
function send(url: URL, headers: Record<string, string>, body: string, signal: AbortSignal) {
  const { request } = url.protocol === "https:" ? https : http;
  return new Promise<http.IncomingMessage>((answered, failed) => {
    request(url, { method: "POST", headers, signal }, answered).on("error", failed).end(body);
  });
}

export class Connection {
  readonly #base: URL;
  readonly #findToken: () => string | undefined;
  #token: string | undefined;

  /** It looks for the token until there is one, since a server makes its own at first start. */
  constructor(base: URL, findToken: () => string | undefined) {
    this.#base = new URL(base.pathname.replace(/\/?$/, "/"), base);
    this.#findToken = findToken;
  }

  /** One try. It ends when the signal is aborted, or the server has been silent for `timeoutMs`. */
  async post<Reply>(path: string, body: object, signal?: AbortSignal, timeoutMs = silenceMs): Promise<Reply> {
    const { status, text } = await this.#exchange(path, JSON.stringify(body), signal, timeoutMs);
    const reply = parse(text);
    if (status < 300 && reply instanceof Object) return reply as Reply;
    const { code, detail } = (reply ?? {}) as Partial<Schemas["Problem"]>;
    const stranger = `${this.#base.href} answered ${status}, and not as Headway's API does`;
    const tokenless = status === 401 && !this.#token ? "there is no token; set HEADWAY_TOKEN" : undefined;
    throw new HeadwayError(tokenless ?? detail ?? stranger, status, code);
  }

  #headers(): Record<string, string> {
    const token = (this.#token ||= this.#findToken()?.trim());
    if (token && /[^ -~]/.test(token)) throw new TypeError("the token must be one line of ASCII");
    return { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) };
  }

  async #exchange(path: string, body: string, signal: AbortSignal | undefined, timeoutMs: number) {
    const headers = this.#headers();
    const ended = new AbortController();
    const abandon = () => ended.abort(new Error("the request was abandoned"));
    const timeOut = () => ended.abort(new Error("the request timed out"));
    const timer = setTimeout(timeOut, timeoutMs + body.length / slowestBytesPerMs);
    if (signal?.aborted) abandon();
    signal?.addEventListener("abort", abandon);
    try {
      const response = await send(new URL(path, this.#base), headers, body, ended.signal);
      const chunks: Buffer[] = [];
      for await (const chunk of response) {
        chunks.push(chunk as Buffer);
        timer.refresh();
      }
      return { status: response.statusCode ?? 0, text: Buffer.concat(chunks).toString() };
    } catch (cause) {
      const why = describe(ended.signal.aborted ? ended.signal.reason : cause);
      throw new HeadwayError(`no answer from ${this.#base.href}: ${why}`, 0);
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener("abort", abandon);
    }
  }
}

/** Repeats a request after each transient failure, for as long as `again` says so. */
export async function insist<Reply>(
  request: () => Promise<Reply>,
  again: (failure: HeadwayError) => boolean,
): Promise<Reply> {
  for (;;) {
    const began = now();
    try {
      return await request();
    } catch (failure) {
      if (!(failure instanceof HeadwayError && failure.transient && again(failure))) throw failure;
    }
    await pauseUntil(began + repeatGapMs);
  }
}
