// The public API.

import { token } from "./session.js";

const overdueMs = 1000;
const patienceMs = 15_000;

/** @typedef {Record<string, string | number | null | undefined>} Query */

/** The server's refusal. Status 0 means that no answer came from the server itself. */
export class Problem extends Error {
  /** @param {number} status @param {string} detail */
  constructor(status, detail) {
    super(detail);
    this.status = status;
  }

  /** Whether the server is out of reach, so that nobody can say what became of the request. */
  get isOutage() {
    return [0, 502, 503, 504].includes(this.status);
  }
}

/** Requests that should have been answered by now. @type {Set<RequestInit>} */
const overdue = new Set();

/** What the server is late with, if anything. `headway:overdue` tells of each change. */
export function awaited() {
  if (overdue.size === 0) return undefined;
  return [...overdue].some(({ method }) => method !== "GET") ? "action" : "reading";
}

/** The path with those parameters that have a value. @param {string} path @param {Query} query */
export function withQuery(path, query) {
  const given = Object.entries(query).filter(([, value]) => value || value === 0);
  const text = given.map(([name, value]) => `${name}=${encodeURIComponent(String(value))}`).join("&");
  return text ? `${path}?${text}` : path;
}

/** Reads the whole reply, or gives up. @param {string} url @param {RequestInit} init */
async function exchange(url, init) {
  const patience = new AbortController();
  const announce = () => dispatchEvent(new Event("headway:overdue"));
  const timers = [
    setTimeout(() => overdue.add(init) && announce(), overdueMs),
    setTimeout(() => patience.abort(), patienceMs),
  ];
  try {
    const response = await fetch(url, { ...init, signal: patience.signal, cache: "no-store" });
    return { status: response.status, headers: response.headers, bytes: await response.arrayBuffer() };
  } catch {
    throw new Problem(0, "The server does not answer.");
  } finally {
    timers.forEach(clearTimeout);
    if (overdue.delete(init)) announce();
  }
}

/** @param {number} status */
function foreignReply(status) {
  return new Problem(0, `A proxy or something else answers in the server's place, with HTTP ${status}.`);
}

/** @param {{status: number, bytes: ArrayBuffer}} reply */
function parsed({ status, bytes }) {
  try {
    return JSON.parse(new TextDecoder().decode(bytes));
  } catch {
    throw foreignReply(status);
  }
}

/** Paths are relative, so that a proxy may put the API under a prefix.
 * @param {string} path @param {string} method @param {object} [body] */
export async function send(path, method = "GET", body) {
  const secret = token();
  if (secret && /[^ -~]/.test(secret)) throw new Problem(401, "A token is plain ASCII.");
  const headers = secret ? { Authorization: `Bearer ${secret}` } : undefined;
  const reply = await exchange(`v1/${path}`, { method, headers, body: JSON.stringify(body) });
  const type = reply.headers.get("Content-Type") ?? "";
  if (type.startsWith("application/problem+json")) throw new Problem(reply.status, parsed(reply).detail);
  if (reply.status >= 300 || type.startsWith("text/html")) throw foreignReply(reply.status);
  return reply;
}

/** @template T @param {string} path @param {Query} query @returns {Promise<T>} */
export async function get(path, query = {}) {
  return parsed(await send(withQuery(path, query)));
}

/** @template T @param {string} path @param {object} body @returns {Promise<T>} */
export async function post(path, body = {}) {
  return parsed(await send(path, "POST", body));
}

/** @template T @param {string} path @param {object} body @returns {Promise<T>} */
export async function patch(path, body) {
  return parsed(await send(path, "PATCH", body));
}

/** Makes a handler for a refusal that the caller can do without. An outage is passed on.
 * @template T @param {(problem: Problem) => T} instead @returns {(error: unknown) => T} */
export function ifRefused(instead) {
  return (error) => {
    if (error instanceof Problem && !error.isOutage) return instead(error);
    throw error;
  };
}

/** @param {string} lane @param {string} [rest] */
export function lanePath(lane, rest) {
  return `lanes/${encodeURIComponent(lane)}${rest ? `/${rest}` : ""}`;
}

/** @param {string} id @param {string} [rest] */
export function itemPath(id, rest) {
  return `items/${encodeURIComponent(id)}${rest ? `/${rest}` : ""}`;
}
