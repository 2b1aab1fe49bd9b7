#!/usr/bin/env sh
# Reviews each push, and publishes what the reviewer prints: headway work -- review.sh COMMAND [ARG...]
set -eu

# A comment or a label has no head to review, and its result would supersede the real one.
case $HEADWAY_EVENT.$HEADWAY_ACTION in
  pull_request.opened | pull_request.synchronize | pull_request.reopened) ;;
  *) exit 0 ;;
esac

# Runs share a folder, so each needs a file of its own. A pipe would publish half a failed review.
result=$(mktemp)
trap 'rm -f "$result"' EXIT
"$@" >"$result"
headway publish "$result"
