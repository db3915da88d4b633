#!/bin/bash
# Usage: shim.sh VERB. What the guest agent calls where the lab has the real Run Command handler. Like the publisher's shim,
# it runs a script in the background. It also lays out the folder in which the lab watches a run.
set -euo pipefail

[[ $1 == enable ]] || exec ./run-command-handler "$1"
# shellcheck disable=SC2154  # The guest agent sets these two.
name=$ConfigExtensionName sequence=$ConfigSequenceNumber
run=runs/$name.$sequence
mkdir -p "$run"
exec >>"$run/handler.log" 2>&1
# The agent calls each extension again at every goal state, and the handler itself declines a number that it has seen.
# It then empties the settings of every other number (internal/cleanup), so it must end before the agent writes the next,
# which the lab's agent does sooner than Azure's.
if [[ -e $run/started ]]; then
  ./run-command-handler enable || true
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
