# shellcheck shell=bash
# Keeping the Services' load balancers ahead of a drain. The cloud controller adds a node some time after it is Ready,
# and would take one out only once it is deleted.

EXCLUDE_LABEL=node.kubernetes.io/exclude-from-external-load-balancers
EXCLUDE_SECONDS=120
# Azure sends nothing to a new member until its probe has passed, by default twice and five seconds apart.
PROBE_SECONDS=15

# await_peers_in_service_balancers NODE...: before their drain, whose pods will need the other nodes of the pool to be
# reached. A cloud controller that is down delays a roll, and does not stop it.
await_peers_in_service_balancers() {
  (($# > 0)) || return 0
  wait_for "Azure" "$AZURE_ADVICE" try_list_unbalanced_peers "$@"
  [[ -s $RUN/balanced ]] || return 0
  step drain "Waiting until the Services' load balancers have the nodes that stay"
  if await_cloud_controller "$RUN/unbalanced" try_list_unbalanced_peers "$@"; then
    sleep "$PROBE_SECONDS"
  else
    echo "Warning: The cloud controller has not put $(head -n 1 "$RUN/unbalanced") in a load balancer, so this drain may lose requests." >&3
  fi
}

# leave_service_balancers NODE...: after their drain, since with externalTrafficPolicy: Local a node may until then have
# a Service's only ready pods.
leave_service_balancers() {
  (($# > 0)) || return 0
  wait_for "Azure" "$AZURE_ADVICE" try_list_balanced_nodes "$@"
  [[ -s $RUN/balanced ]] || return 0
  step drain "Taking drained nodes out of the Services' load balancers"
  wait_for "the API server" "Read the log below." try_exclude_balanced_nodes
  await_cloud_controller "$RUN/balanced" try_list_balanced_nodes "$@" ||
    echo "Warning: The cloud controller has left $(head -n 1 "$RUN/balanced") in a load balancer, so its deletion may lose requests." >&3
}

# await_cloud_controller FILE COMMAND...: repeats COMMAND until it leaves FILE empty. It fails if that takes too long.
await_cloud_controller() {
  local end=$((SECONDS + EXCLUDE_SECONDS))
  while [[ -s $1 ]]; do
    ((SECONDS < end)) || return
    sleep 5
    wait_for "Azure" "$AZURE_ADVICE" "${@:2}"
  done
}

# peers_are_balanced NODE and has_left_service_balancers NODE do the same for a reboot, which asks again in its next round.
peers_are_balanced() {
  try_list_unbalanced_peers "$1" || return
  [[ ! -s $RUN/unbalanced ]] || { echo "$(head -n 1 "$RUN/unbalanced") is not yet in the Services' load balancers." && return 1; }
}

has_left_service_balancers() {
  try_list_balanced_nodes "$1" || return
  [[ -s $RUN/balanced ]] || return 0
  try_exclude_balanced_nodes && echo "$1 is still in a Service's load balancer."
  return 1
}

# try_list_balanced_nodes NODE...: leaves in $RUN/balanced those whose address, as $RUN/node-list has it, is in a backend pool.
try_list_balanced_nodes() {
  local group
  group=$(doc '.azure | .resourceManager + .nodeGroup') &&
    arm_list "$group/providers/Microsoft.Network/loadBalancers?api-version=2024-05-01" "$RUN/balancers" &&
    jq '[.[].properties.backendAddressPools[]?.properties.loadBalancerBackendAddresses[]?.properties.ipAddress
      | strings | {(.): true}] | add // {}' "$RUN/balancers" >"$RUN/balanced-addresses" || return
  jq --raw-output --slurpfile held "$RUN/balanced-addresses" '
    .items[] | select((.metadata.name | IN($ARGS.positional[])) and any($held[0][.status.addresses[]?.address]; .)).metadata.name' \
    "$RUN/node-list" --args "$@" >"$RUN/balanced"
}

# try_list_unbalanced_peers NODE...: if a backend pool has one of them, leaves in $RUN/unbalanced the nodes of their pools
# that the cloud controller has yet to add.
try_list_unbalanced_peers() {
  local pools
  : >"$RUN/unbalanced"
  try_list_balanced_nodes "$@" || return
  [[ -s $RUN/balanced ]] || return 0
  pools=$(jq --raw-output '[.items[] | select(.metadata.name | IN($ARGS.positional[])).metadata.labels.agentpool // empty]
    | unique | join(",")' "$RUN/node-list" --args "$@") &&
    kube get nodes --selector "agentpool in ($pools),!$EXCLUDE_LABEL" --output json >"$RUN/peers" || return
  jq --raw-output --slurpfile held "$RUN/balanced-addresses" '.items[]
    | select(any(.status.conditions[]?; .type == "Ready" and .status == "True") and (.spec.unschedulable | not)
      and all(.spec.taints[]?; .key != "ToBeDeletedByClusterAutoscaler") and all($held[0][.status.addresses[]?.address]; not))
    | .metadata.name' "$RUN/peers" >"$RUN/unbalanced"
}

try_exclude_balanced_nodes() {
  xargs kubectl --request-timeout 30s patch node --type merge --patch "{\"metadata\": {\"labels\": {\"$EXCLUDE_LABEL\": \"kubewright\"}}}" \
    <"$RUN/balanced"
}

# For nodes that are back from a reboot, or that an undone edit wants again. The label's value tells it from one that a
# user has set.
try_return_to_service_balancers() {
  kube get nodes --selector "$EXCLUDE_LABEL=kubewright,!kubewright.io/retiring,!kubewright.io/rebooting" --output name >"$RUN/excluded" || return
  xargs --no-run-if-empty kubectl --request-timeout 30s patch --type merge \
    --patch "{\"metadata\": {\"labels\": {\"$EXCLUDE_LABEL\": null}}}" <"$RUN/excluded"
}
