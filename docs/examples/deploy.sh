#!/bin/sh
# Plans each push, and deploys at a barrier. The recipe in docs/rules.md has the configuration.
#
#   deploy.sh DEPLOYER [ARGUMENT...]
#
# DEPLOYER is your own program. It gets `plan` or `apply` as its last argument, and Headway's variables.
# What it prints becomes a comment.
set -eu

reply() { jq -Rs . >"$HEADWAY_PUBLISH_FILE"; }

case $HEADWAY_ROLE in
  replaceable) step=plan ;;
  barrier) step=apply ;;
  *) exit 0 ;;
esac

if [ "$HEADWAY_UNSEEN" = true ]; then
  echo "Not deployed: the latest plan had not passed when you wrote this. Read it, and then ask again." | reply
  exit 0
fi

printed=$(mktemp)
trap 'rm -f "$printed"' EXIT
status=0
"$@" "$step" >"$printed" 2>&1 || status=$?
cat "$printed"
{
  if [ "$status" = 0 ]; then echo "The $step passed."; else echo "The $step failed."; fi
  echo
  sed 's/^/    /' "$printed"
} | reply
[ "$status" = 0 ] || exit 65
