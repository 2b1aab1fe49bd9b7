// Other servers on loopback: a bot, a forge, a proxy. Each ends with its story.

import { once } from "node:events";
import { createServer, request } from "node:http";
import { connect, Server } from "node:net";

/** A connection that was accepted on the port keeps the system from giving it to another test. */
export async function heldPort() {
  const listener = new Server((accepted) => accepted.unref());
  await once(listener.listen(0, "127.0.0.1"), "listening");
  const { port } = listener.address();
  connect(port, "127.0.0.1").unref();
  await once(listener, "connection");
  listener.close();
  return port;
}

/** After a stop, it refuses connections until it starts again on the same port. */
export async function peer(s, answer) {
  const server = createServer(answer);
  const port = await heldPort();
  const start = () => once(server.listen(port, "127.0.0.1"), "listening");
  const stop = () =>
    new Promise((closed) => {
      server.close(closed);
      server.closeAllConnections();
    });
  await start();
  s.after(stop);
  return { url: `http://127.0.0.1:${port}`, stop, start };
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
