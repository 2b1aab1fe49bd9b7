#!/usr/bin/env bash
# Runs a command on each item's payload, with curl and jq: HEADWAY_TOKEN=... worker.sh COMMAND [ARG...]
set -eu
lane=${HEADWAY_API:-http://127.0.0.1:8081}/v1/lanes/webhooks
: "${HEADWAY_TOKEN:?}" "${1:?give a command}"

# Repeats the request while the server is away. That is safe for all three, given a claim id.
# The token goes through a pipe, since anyone can read a command line.
post() {
  curl -fsS --max-time 60 --retry 60 --retry-delay 1 --retry-connrefused \
    -H @<(echo "Authorization: Bearer $HEADWAY_TOKEN") -d "$2" "$lane$1"
}

while true; do
  claim=$(post /claim "{\"worker\": \"worker.sh\", \"claim_id\": \"$SRANDOM-$SRANDOM\", \"wait_ms\": 30000}")
  lease=$(jq -r '.lease // empty' <<<"$claim")
  [[ $lease ]] || continue

  jq -c '.items[0].payload' <<<"$claim" | "$@" & # Before 1.7, jq rounds integers above 2^53.
  work=$!
  trap 'kill "$work"' EXIT # A refused heartbeat ends the worker, and the item is then no longer ours.
  while ! timeout "$(jq '.lease_ms / 3000' <<<"$claim")" tail --pid "$work" -s 0.05 -f /dev/null; do
    post "/leases/$lease/heartbeat" '{}' >/dev/null
  done
  trap - EXIT
  if wait "$work"; then outcome=completed; else outcome=retry; fi
  post "/leases/$lease/finish" "{\"outcome\": \"$outcome\"}" >/dev/null
done
