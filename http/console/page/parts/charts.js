// Columns over time, in SVG that stretches to its box. The labels are HTML, so they do not stretch.

import { h } from "../dom.js";
import { clock, count, span } from "../format.js";

/** A value for each step, oldest first; null where the server was not running.
 * @typedef {{label: string, tone: string, values: (number | null)[]}} Series */
/** @typedef {{step_ms: number, until: string}} Axis */

/** The least of 2, 4, 10, 20, 40... that holds the value; its half is whole too. @param {number} value */
function roundUp(value) {
  const power = 10 ** Math.floor(Math.log10(Math.max(value, 2)));
  return [1, 2, 4, 6, 10].map((factor) => factor * power).find((top) => top >= Math.max(value, 2)) ?? value;
}

/** @param {Series[]} series @param {number} step @param {number} top @param {string} time */
function column(series, step, top, time) {
  let base = 0;
  const parts = series.map(({ values, tone }) => {
    const height = ((values[step] ?? 0) / top) * 100;
    base += height;
    return height > 0 && h("rect", { class: tone, x: step + 0.12, width: 0.76, y: 100 - base, height });
  });
  const down = series[0]?.values[step] === null;
  const lines = down ? ["The server was not running"] : series.map((s) => `${s.label}: ${s.values[step]}`);
  const slot = h(down ? "rect.slot.down" : "rect.slot", { x: step, width: 1, y: 0, height: 100 });
  return h("g", {}, h("title", {}, [time, ...lines].join("\n")), slot, parts);
}

/** The last step is still going on: `until` is when it will end.
 * @param {Axis} axis @param {number} steps @param {number} step */
function timeOf({ step_ms, until }, steps, step) {
  const start = (/** @type {number} */ i) => clock(Date.parse(until) - (steps - i) * step_ms);
  return `${start(step)} to ${step + 1 < steps ? start(step + 1) : "now"}`;
}

/** What the charts show, for a finger, a keyboard or a screen reader. @param {Series[]} series @param {Axis} axis */
export function chartValues(series, axis) {
  const steps = series[0]?.values ?? [];
  const lines = steps.flatMap((_, i) => {
    const said = series.flatMap(({ label, values }) => (values[i] ? `${count(values[i])} ${label}` : []));
    return said.length > 0 ? h("li", {}, `${timeOf(axis, steps.length, i)}: ${said.join(", ")}`) : [];
  });
  const list = lines.length > 0 ? h("ol", {}, lines.reverse()) : h("p", {}, "All are zero.");
  return h("details.values", {}, h("summary", {}, "The charts' values"), list);
}

/** The series, stacked. @param {string} title @param {Series[]} series @param {Axis} axis */
export function chart(title, series, axis) {
  const sums = (series[0]?.values ?? []).map((_, i) => series.reduce((n, s) => n + (s.values[i] ?? 0), 0));
  const peak = Math.max(0, ...sums);
  const top = roundUp(peak);
  const columns = sums.map((_, i) => column(series, i, top, timeOf(axis, sums.length, i)));
  const box = { viewBox: `0 0 ${sums.length} 100`, preserveAspectRatio: "none" };
  const legend = series.map(({ label, tone }) => h("span", { class: `dot ${tone}` }, label));
  if (series[0]?.values.includes(null)) legend.push(h("span.dot.down", {}, "server not running"));
  return h(
    "figure.chart",
    {},
    h("figcaption", {}, h("span.label", {}, title), series.length > 1 && h("span.legend", {}, legend)),
    h("div.scale", { "aria-hidden": "true" }, ...[top, top / 2, 0].map((n) => h("span", {}, count(n)))),
    h("svg", { ...box, role: "img", "aria-label": `${title}: at most ${peak}` }, columns),
    h("div.axis", {}, h("span", {}, `${span(axis.step_ms * sums.length)} ago`), h("span", {}, "now")),
  );
}

/** A horizontal bar, filled to a share from 0 to 1. @param {number} share @param {string} tone */
export function meter(share, tone) {
  const width = Math.min(1, Math.max(0, share)) * 100;
  const box = { viewBox: "0 0 100 1", preserveAspectRatio: "none", "aria-hidden": "true" };
  return h("svg.meter", box, h("rect", { class: tone, width, height: 1 }));
}
