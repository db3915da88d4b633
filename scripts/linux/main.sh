#!/bin/bash
# Usage: main.sh ACTION. Runs actions/ACTION.sh under one deadline, and explains a failure on standard error.
set -Eeuo pipefail
umask 077

BUNDLE=$(dirname "$(readlink -f "$0")")
ACTION=$1
# What the libraries put before the paths that they write.
export ROOT=
export HOME=/root LC_ALL=C.UTF-8 PATH=/opt/bin:/usr/sbin:/usr/bin:/sbin:/bin

# shellcheck source=/dev/null
source "$BUNDLE/early.env"
for library in "$BUNDLE"/lib/*.sh; do
  # shellcheck source=/dev/null
  source "$library"
done
# shellcheck source=/dev/null
source "$BUNDLE/actions/$ACTION.sh"

if [[ ${2:-} == supervised ]]; then
  trap 'fail_unexpectedly $? "$BASH_COMMAND"' ERR
  set_deadline "$STEP_SECONDS"
  "$ACTION"
else
  if [[ $ACTION == @(converge|join) ]]; then hold_off_resumption; fi
  supervise "$TOTAL_SECONDS" bash "$0" "$ACTION" supervised
fi
