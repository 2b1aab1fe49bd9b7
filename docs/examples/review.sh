#!/usr/bin/env sh
# Reviews each push, and publishes the JSON that the reviewer prints: headway work -- review.sh COMMAND [ARG...]
set -eu

# A comment, a label or a close brings nothing new to review. On every forge, a new head is replaceable.
if [ "$HEADWAY_ROLE" != replaceable ] && [ "$HEADWAY_EVENT.$HEADWAY_ACTION" != merge_group.checks_requested ]; then
  exit 0
fi

# A branch or a merge group has no pull request to publish to, but its status needs the review.
if [ -z "${HEADWAY_NUMBER:-}" ]; then
  exec "$@"
fi

# The worker reports the item and its result together, and only if the reviewer succeeds.
exec "$@" >"$HEADWAY_PUBLISH_FILE"
