// Numbers, spans and payloads, for people.

const grouped = new Intl.NumberFormat("en");

/** @param {number} value */
export function count(value) {
  return grouped.format(value);
}

/** @param {number} value @param {string} noun */
export function plural(value, noun) {
  return `${count(value)} ${noun}${value === 1 ? "" : "s"}`;
}

/** @param {string} text */
export function capitalised(text) {
  return text.charAt(0).toUpperCase() + text.slice(1);
}

/** The two largest units: `250ms`, `42s`, `3m 5s`. @param {number} ms */
export function span(ms) {
  if (ms < 1000) return `${ms < 10 ? Number(ms.toFixed(2)) : Math.round(ms)}ms`;
  const s = Math.floor(ms / 1000);
  const parts = [Math.floor(s / 86400), Math.floor(s / 3600) % 24, Math.floor(s / 60) % 60, s % 60];
  const first = parts.findIndex((part) => part > 0);
  return parts.flatMap((part, i) => (part > 0 && i <= first + 1 ? `${part}${"dhms"[i]}` : [])).join(" ");
}

/** @param {string} time */
export function ago(time) {
  const ms = Date.now() - Date.parse(time);
  return ms < 1000 ? "just now" : `${span(ms)} ago`;
}

/** @param {string} time */
export function fromNow(time) {
  const ms = Date.parse(time) - Date.now();
  return ms < 1000 ? "now" : `in ${span(ms)}`;
}

/** The local time of day, with the date unless that is today. @param {string | number} time */
export function clock(time) {
  const date = new Date(time);
  const timeOfDay = date.toLocaleTimeString("en", { hourCycle: "h23" });
  if (date.toDateString() === new Date().toDateString()) return timeOfDay;
  return `${date.toLocaleDateString("en", { month: "short", day: "numeric" })} ${timeOfDay}`;
}

/** @param {number} bytes */
export function size(bytes) {
  const power = Math.min(3, Math.floor(Math.log2(Math.max(bytes, 1)) / 10));
  return `${Number((bytes / 1024 ** power).toFixed(1))} ${["B", "KiB", "MiB", "GiB"][power]}`;
}

/** A commit hash as git abbreviates it; any other head as it is. @param {string} head */
export function shortHead(head) {
  return /^[0-9a-f]{12,}$/i.test(head) ? head.slice(0, 7) : head;
}

/** Without a limit, a small payload that is deeply nested would fill tens of megabytes. */
const maxIndent = 16;

/** Lays JSON out without parsing it, which would round large numbers and reorder members.
 * @param {string} json */
export function indent(json) {
  let depth = 0;
  const newLine = () => `\n${"  ".repeat(Math.min(Math.max(depth, 0), maxIndent))}`;
  return json.replace(/"(?:[^"\\]|\\.)*"?|\{\s*\}|\[\s*\]|[{}[\],:]|\s+/g, (piece) => {
    if (piece === "{" || piece === "[") {
      depth += 1;
      return piece + newLine();
    }
    if (piece === "}" || piece === "]") {
      depth -= 1;
      return newLine() + piece;
    }
    if (piece === ",") return piece + newLine();
    return piece === ":" ? ": " : piece.trim();
  });
}
