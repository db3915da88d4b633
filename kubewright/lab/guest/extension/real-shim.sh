#!/bin/bash
# Usage: shim.sh VERB. What the guest agent calls where the lab has the real Run Command handler. Like the publisher's shim,
# it runs `enable` in the background. It also lays out the folder in which the lab watches a run.
set -euo pipefail

[[ $1 == enable ]] || exec ./run-command-handler "$1"
# shellcheck disable=SC2154  # The guest agent sets these two.
name=$ConfigExtensionName sequence=$ConfigSequenceNumber
run=runs/$name.$sequence
mkdir -p "$run"
exec >>"$run/handler.log" 2>&1
# The agent calls each extension again at every goal state, and the handler itself declines a number that it has seen.
if [[ -e $run/started ]]; then
  nohup ./run-command-handler enable &
  exit
fi
for stream in stdout stderr; do
  ln --symbolic "../../../run-command-handler/download/$name/$sequence/$stream" "$run/$stream"
done
exec 9>"$run/lock"
flock 9
touch "$run/started"
{
  # A script's own background processes must not keep the lock. A handler that was killed has not reported.
  ./run-command-handler enable 9>&- || (($? < 128))
  touch "$run/reported"
} &
