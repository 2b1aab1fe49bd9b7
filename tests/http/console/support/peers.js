// Other servers on loopback: a bot, a forge, a proxy. Each ends with its story.

import { once } from "node:events";
import { createServer, request } from "node:http";

/** After a stop, it refuses connections until it starts again on the same port. */
export async function peer(s, answer) {
  const server = createServer(answer);
  const listen = (port) => once(server.listen(port, "127.0.0.1"), "listening");
  const stop = () =>
    new Promise((closed) => {
      server.close(closed);
      server.closeAllConnections();
    });
  await listen(0);
  const { port } = server.address();
  s.after(stop);
  return { url: `http://127.0.0.1:${port}`, stop, start: () => listen(port) };
}

/** Serves the API port under a prefix. Every request gets through; `replaces(request)` may return a
 * function that answers in place of the server's reply. */
export async function proxy(s, prefix) {
  const front = await peer(s, (asked, response) => {
    const { method, headers, url } = asked;
    const onward = request(s.server.url + url.slice(prefix.length), { method, headers }, (reply) => {
      const fault = front.replaces?.(asked);
      if (!fault) return reply.pipe(response.writeHead(reply.statusCode, reply.headers));
      reply.resume();
      fault(response);
    });
    asked.pipe(onward).on("error", () => response.destroy());
  });
  s.origins.push(front.url);
  return front;
}
