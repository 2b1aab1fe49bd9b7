// What a terminal would leave on its screen, line by line, without colours.

/* eslint-disable no-control-regex -- They are what this is about. */

/** Titles and links, which end in a bell or in `ESC \`; then the cursor's commands; then any other escape. */
const escapes =
  /\u001b[\]P_^][^\u0007\u001b\n]*(?:\u0007|\u001b\\)?|\u001b\[[0-?]*[ -/]*[@-~]?|\u001b[ -/]*[0-~]?/;
const controls = /[\u0000-\u0008\u000b-\u001f\u007f]/;
const pieces = new RegExp(`(${escapes.source}|${controls.source})`);

/** A progress bar goes back, and writes over itself. @param {string} line */
function lastStateOf(line) {
  /** @type {string[]} */
  const cells = [];
  let column = 0;
  for (const [at, piece] of line.split(pieces).entries()) {
    if (at % 2 === 0) for (const character of piece) cells[column++] = character;
    else if (/^(\r|\u001b\[[01]?G)$/.test(piece)) column = 0;
    else if (piece === "\b") column = Math.max(0, column - 1);
    else if (/^\u001b\[0?K$/.test(piece)) cells.length = Math.min(cells.length, column);
    else if (piece === "\u001b[2K") cells.length = 0;
  }
  return Array.from(cells, (cell) => cell ?? " ").join("");
}

/** @param {string} printed */
export function plainText(printed) {
  const lines = printed.split("\n").map((line) => (controls.test(line) ? lastStateOf(line) : line));
  return lines.join("\n");
}
