// What the receivers share. Each prints its URL, and then a line for each thing that it does.
import { createServer } from "node:http";
import { buffer } from "node:stream/consumers";

export const secret = process.env.SECRET ?? "";

/** @param {import("node:http").RequestListener} listener */
export function serve(listener) {
  const server = createServer(listener).listen(Number(process.env.PORT ?? 0), "127.0.0.1", () => {
    const { port } = /** @type {import("node:net").AddressInfo} */ (server.address());
    console.log(`http://127.0.0.1:${port}`);
  });
}

/** @param {import("node:http").IncomingMessage} request */
export async function bodyOf(request) {
  return (await buffer(request)).toString();
}
