// Back and Forward return to where the reader was. The browser cannot do that, since a screen is drawn only
// after it has loaded.

/** By the mark of an entry in the browser's history. @type {Map<number, {top: number, row?: string}>} */
const places = new Map();
/** That of the screen on show. @type {number | undefined} */
let mark;

/** Before another screen takes the place of the one on show. */
export function leavePlace() {
  const row = document.activeElement?.closest("main a[data-row]")?.getAttribute("href") ?? undefined;
  if (mark !== undefined) places.set(mark, { top: scrollY, row });
}

/** Once it has been drawn. A screen that is new to the reader opens at what was asked about. */
export function takePlace() {
  history.scrollRestoration = "manual";
  if (history.state === null) history.replaceState(Math.random(), "");
  mark = Number(history.state);
  const known = places.get(mark);
  scrollTo(0, known?.top ?? 0);
  if (!known) document.querySelector("main [aria-current=true]")?.scrollIntoView({ block: "nearest" });
  const row = known?.row && document.querySelector(`main a[data-row][href="${CSS.escape(known.row)}"]`);
  if (row instanceof HTMLElement) row.focus({ preventScroll: true });
}
