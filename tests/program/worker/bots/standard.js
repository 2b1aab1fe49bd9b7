// Both ends of Standard Webhooks, by that specification's own library. With a URL it sends one event,
// signed as many seconds ago as the next argument says. Without, it receives.
import { Webhook } from "standardwebhooks";

import { bodyOf, secret, serve } from "./serve.js";

const webhook = new Webhook(secret);
const [url, age, body] = process.argv.slice(2);

if (url) {
  const id = `msg_${process.pid}`;
  const seconds = Math.floor(Date.now() / 1000) - Number(age);
  const headers = {
    "content-type": "application/json",
    "webhook-id": id,
    "webhook-timestamp": String(seconds),
    "webhook-signature": webhook.sign(id, new Date(seconds * 1000), body),
  };
  console.log(await (await fetch(url, { method: "POST", headers, body })).text());
} else {
  serve(async (request, response) => {
    const text = await bodyOf(request);
    try {
      webhook.verify(text, /** @type {Record<string, string>} */ (request.headers));
      const fresh = Date.now() / 1000 - Number(request.headers["webhook-timestamp"]) < 120;
      console.log(`${fresh ? "fresh" : "old"} ${text}`);
    } catch {
      response.statusCode = 401;
    }
    response.end();
  });
}
