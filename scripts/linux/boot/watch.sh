#!/bin/bash
# Kills containerd or the kubelet once it has not answered for a minute, and systemd starts it again. The kubelet's
# probes do the same for etcd and the control plane.
set -uo pipefail

PATIENCE_SECONDS=60
declare -A process answered

# watch UNIT PROBE...: fails while the unit does not answer.
watch() {
  local unit=$1 id
  id=$(systemctl show --property MainPID --value "$unit")
  # One that is stopped was meant to be, and one that is starting may take long.
  if ! systemctl is-active --quiet "$unit" || [[ $id != "${process[$unit]:-}" ]]; then
    process[$unit]=$id answered[$unit]=$SECONDS
  elif timeout 10 "${@:2}" >/dev/null; then
    answered[$unit]=$SECONDS
  else
    if ((SECONDS - answered[$unit] >= PATIENCE_SECONDS && id > 0)); then
      echo "$unit has not answered for $PATIENCE_SECONDS seconds, and is killed."
      kill -KILL "$id"
    fi
    return 1
  fi
}

while sleep 15; do
  # A kubelet whose runtime hangs is not at fault.
  if watch containerd ctr version; then
    watch kubelet curl --silent --show-error --fail --noproxy '*' http://127.0.0.1:10248/healthz
  else
    answered[kubelet]=$SECONDS
  fi
done
