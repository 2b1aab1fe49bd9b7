#!/usr/bin/env sh
# Reviews each push, and publishes the JSON that the reviewer prints: headway work -- review.sh COMMAND [ARG...]
set -eu

# A comment or a label brings nothing new to review.
case $HEADWAY_EVENT.$HEADWAY_ACTION in
  pull_request.opened | pull_request.synchronize | pull_request.reopened) ;;
  *) exit 0 ;;
esac

# The worker reports the item and its result together, and only if the reviewer succeeds.
exec "$@" >"$HEADWAY_PUBLISH_FILE"
