# shellcheck shell=bash
# The volumes of drained nodes. If a machine goes before its kubelet has reported a volume as unmounted, Kubernetes
# waits six minutes until it lets another node attach it.

UNMOUNT_SECONDS=120

# await_unmounted_volumes NODE...: $RUN/node-list is from after their cordon. A DaemonSet's volume is never unmounted,
# so this delays a roll, and does not stop it.
await_unmounted_volumes() {
  local end=$((SECONDS + UNMOUNT_SECONDS))
  list_nodes_with_volumes "$RUN/node-list" "$@"
  [[ -s $RUN/mounting ]] || return 0
  step drain "Waiting until the drained nodes have unmounted their volumes"
  while wait_for "the API server" "Read the log below." try_list_nodes_with_volumes && [[ -s $RUN/mounting ]]; do
    if ((SECONDS >= end)); then
      echo "Warning: $(head -n 1 "$RUN/mounting") still uses a volume, which no other node can attach for six minutes." >&3
      return
    fi
    sleep 2
  done
}

# list_nodes_with_volumes FILE NODE...: leaves them in $RUN/mounting. One that is down would never report.
list_nodes_with_volumes() {
  jq --raw-output '.items[]? // . | select((.metadata.name | IN($ARGS.positional[]))
    and (.status | .volumesInUse + .volumesAttached | length > 0)
    and any(.status.conditions[]?; .type == "Ready" and .status == "True")).metadata.name' "$1" --args "${@:2}" >"$RUN/mounting"
}

# Of those that still had volumes when this last looked.
try_list_nodes_with_volumes() {
  local names
  mapfile -t names <"$RUN/mounting"
  kube get nodes "${names[@]}" --ignore-not-found --output json >"$RUN/mounting-nodes" &&
    list_nodes_with_volumes "$RUN/mounting-nodes" "${names[@]}"
}
