import { stripVTControlCharacters } from "node:util";

import type { Schemas } from "./types.js";

export type Piece = Pick<Schemas["Heartbeat"], "output" | "output_offset" | "url">;

const maxUrlBytes = 2048;
const minPieceBytes = 256;

const continuesCharacter = (byte = 0) => (byte & 0xc0) === 0x80;

/** What a run has written and the server does not have yet. However much comes, only its end is held. */
export class Progress {
  readonly #keep: number;
  readonly #decoder = new TextDecoder();
  #chunks: Buffer[] = [];
  /** Where the chunks begin and end, in bytes of the whole output. */
  #start = 0;
  #end = 0;
  #url: string | undefined;
  #maxPiece = Infinity;

  constructor(keep: number) {
    this.#keep = keep;
  }

  /** How many bytes the server keeps by now. */
  get kept(): number {
    return Math.min(this.#keep, this.#start);
  }

  write(more: string | Uint8Array): void {
    const text = typeof more === "string" ? more : this.#decoder.decode(more, { stream: true });
    if (text === "" || this.#keep === 0) return;
    const chunk = Buffer.from(stripVTControlCharacters(text));
    this.#chunks.push(chunk);
    this.#end += chunk.length;
    // Twice as much is held, so that each byte is copied only a few times.
    if (this.#end - this.#start > 2 * this.#keep) this.#dropBefore(this.#end - this.#keep);
  }

  link(url: string): void {
    if (Buffer.byteLength(url) > maxUrlBytes) throw new RangeError(`a link has at most ${maxUrlBytes} bytes`);
    this.#url = url;
  }

  /** Whether what is unsent is more than one piece. */
  get backlogged(): boolean {
    return this.#end - this.#start > this.#maxPiece;
  }

  /** Makes the pieces smaller. False if that is not worth trying. */
  wasTooLarge({ output = "" }: Piece): boolean {
    const size = Buffer.byteLength(output);
    this.#maxPiece = Math.max(size >> 1, minPieceBytes);
    return size > minPieceBytes;
  }

  /** The next piece. */
  unsent(): Piece | undefined {
    const held = this.#dropBefore(this.#end - this.#keep);
    let cut = Math.min(held.length, this.#maxPiece);
    while (continuesCharacter(held[cut])) --cut;
    const output = held.toString("utf8", 0, cut);
    if (output === "") return this.#url === undefined ? undefined : { url: this.#url };
    return { output, output_offset: this.#start, url: this.#url };
  }

  wasSent({ output = "", output_offset = 0, url }: Piece): void {
    this.#dropBefore(output_offset + Buffer.byteLength(output));
    if (url === this.#url) this.#url = undefined;
  }

  /** Returns what is left, which begins with a whole character. */
  #dropBefore(offset: number): Buffer {
    const held = Buffer.concat(this.#chunks);
    let cut = Math.max(0, offset - this.#start);
    while (continuesCharacter(held[cut])) ++cut;
    const rest = Buffer.from(held.subarray(cut));
    this.#chunks = [rest];
    this.#start += cut;
    return rest;
  }
}
