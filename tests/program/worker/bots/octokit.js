// A receiver built on @octokit/webhooks, which is also what Probot takes its webhooks with.
import { Webhooks, createNodeMiddleware } from "@octokit/webhooks";

import { secret, serve } from "./serve.js";

const webhooks = new Webhooks({ secret });
webhooks.on("pull_request", ({ payload }) => {
  console.log(
    `${payload.action} ${payload.repository.full_name}#${payload.number} ${payload.pull_request.head.sha}`,
  );
});
serve(createNodeMiddleware(webhooks));
