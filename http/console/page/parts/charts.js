// Columns over time, in SVG that stretches to its box. The labels are HTML, so they do not stretch.

import { h } from "../dom.js";
import { clock, count, span } from "../format.js";

/** A value for each step, oldest first; null before the server started.
 * @typedef {{label: string, tone: string, values: (number | null)[]}} Series */

/** The least of 2, 4, 10, 20, 40... that holds the value; its half is whole too. @param {number} value */
function roundUp(value) {
  const power = 10 ** Math.floor(Math.log10(Math.max(value, 2)));
  return [1, 2, 4, 6, 10].map((factor) => factor * power).find((top) => top >= Math.max(value, 2)) ?? value;
}

/** @param {Series[]} series @param {number} step @param {number} top @param {number} time */
function column(series, step, top, time) {
  let base = 0;
  const parts = series.map(({ values, tone }) => {
    const height = ((values[step] ?? 0) / top) * 100;
    base += height;
    return height > 0 && h("rect", { class: tone, x: step + 0.12, width: 0.76, y: 100 - base, height });
  });
  const lines = series.map(({ label, values }) => `${label}: ${values[step] ?? "not recorded"}`);
  const hint = h("title", {}, [clock(time), ...lines].join("\n"));
  return h("g", {}, hint, h("rect.slot", { x: step, width: 1, y: 0, height: 100 }), parts);
}

/** The series, stacked.
 * @param {string} title @param {Series[]} series @param {{step_ms: number, until: string}} axis */
export function chart(title, series, { step_ms, until }) {
  const sums = (series[0]?.values ?? []).map((_, i) => series.reduce((n, s) => n + (s.values[i] ?? 0), 0));
  const peak = Math.max(0, ...sums);
  const top = roundUp(peak);
  const end = Date.parse(until);
  const columns = sums.map((_, i) => column(series, i, top, end - (sums.length - 1 - i) * step_ms));
  const box = { viewBox: `0 0 ${sums.length} 100`, preserveAspectRatio: "none" };
  const legend = series.map(({ label, tone }) => h("span", { class: `dot ${tone}` }, label));
  return h(
    "figure.chart",
    {},
    h("figcaption", {}, h("span.label", {}, title), series.length > 1 && h("span.legend", {}, legend)),
    h("div.scale", { "aria-hidden": "true" }, ...[top, top / 2, 0].map((n) => h("span", {}, count(n)))),
    h("svg", { ...box, role: "img", "aria-label": `${title}: at most ${peak}` }, columns),
    h("div.axis", {}, h("span", {}, `${span(step_ms * sums.length)} ago`), h("span", {}, "now")),
  );
}

/** A horizontal bar, filled to a share from 0 to 1. @param {number} share @param {string} tone */
export function meter(share, tone) {
  const width = Math.min(1, Math.max(0, share)) * 100;
  const box = { viewBox: "0 0 100 1", preserveAspectRatio: "none", "aria-hidden": "true" };
  return h("svg.meter", box, h("rect", { class: tone, width, height: 1 }));
}
