// The public API, and the token for it.

const tokenKey = "headway.token";
const patienceMs = 15_000;

/** @typedef {Record<string, string | number | null | undefined>} Query */

/** A problem document, or a server that did not answer, which has status 0. */
export class Problem extends Error {
  /** @param {number} status @param {string} code @param {string} detail */
  constructor(status, code, detail) {
    super(detail);
    this.status = status;
    this.code = code;
  }
}

export function token() {
  return sessionStorage.getItem(tokenKey) ?? localStorage.getItem(tokenKey);
}

/** @param {string} secret @param {boolean} remember Whether it outlasts the tab. */
export function signIn(secret, remember) {
  signOut();
  (remember ? localStorage : sessionStorage).setItem(tokenKey, secret);
}

export function signOut() {
  sessionStorage.removeItem(tokenKey);
  localStorage.removeItem(tokenKey);
}

/** The path with those parameters that have a value. @param {string} path @param {Query} query */
export function withQuery(path, query) {
  const given = Object.entries(query).filter(([, value]) => value || value === 0);
  const text = given.map(([name, value]) => `${name}=${encodeURIComponent(String(value))}`).join("&");
  return text ? `${path}?${text}` : path;
}

/** Paths are relative, so that a proxy may put the API under a prefix.
 * @param {string} path @param {RequestInit} init */
export async function send(path, init = {}) {
  const secret = token();
  if (secret && /[^ -~]/.test(secret)) throw new Problem(401, "unauthorized", "A token is plain ASCII.");
  const headers = secret ? { Authorization: `Bearer ${secret}` } : undefined;
  const signal = AbortSignal.timeout(patienceMs);
  const response = await fetch(`v1/${path}`, { ...init, headers, signal, cache: "no-store" }).catch(() => {
    throw new Problem(0, "unreachable", "The server does not answer.");
  });
  if (response.ok) return response;
  const problem = await response.json().catch(() => ({}));
  throw new Problem(response.status, problem.code ?? "unknown", problem.detail ?? `HTTP ${response.status}`);
}

/** @template T @param {string} path @param {Query} query @returns {Promise<T>} */
export async function get(path, query = {}) {
  return (await send(withQuery(path, query))).json();
}

/** @template T @param {string} path @param {object} body @returns {Promise<T>} */
export async function post(path, body = {}) {
  return (await send(path, { method: "POST", body: JSON.stringify(body) })).json();
}

/** @param {string} lane @param {string} rest */
export function lanePath(lane, rest) {
  return `lanes/${encodeURIComponent(lane)}/${rest}`;
}

/** @returns {Promise<import("./types.js").Lane[]>} */
export async function getLanes() {
  return (await /** @type {Promise<{lanes: import("./types.js").Lane[]}>} */ (get("lanes"))).lanes;
}
