#!/bin/bash
# Usage: shim.sh VERB. What the guest agent calls in the lab's stand-in for the Run Command and Custom Script handlers.
# As in theirs, a sequence number runs once, and in the background, since the agent waits only five minutes.
set -euo pipefail

[[ $1 == enable ]] || exit 0
# shellcheck disable=SC2154  # The guest agent sets these two.
run=${ConfigExtensionName:+$ConfigExtensionName.}$ConfigSequenceNumber
[[ ! -e runs/$run ]] || exit 0
mkdir -p "runs/$run"
# The lock tells the lab that the handler lives. Azure has only its time-out for that.
exec 9>"runs/$run/lock"
flock 9
touch "runs/$run/started"
nohup python3 -I -S handler.py "$run" >"runs/$run/handler.log" 2>&1 &
