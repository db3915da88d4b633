# shellcheck shell=bash
# Carries out decisions/reboot.jq, one step a round. $RUN/busy says that a reboot is under way and needs the lease.

POSTPONE_SECONDS=3600

reboot_nodes() {
  local next action node name
  # shellcheck disable=SC2016
  next=$(decide reboot '{now: (now | floor), settings: $settings[0], masters: ($own[0].masters | map(.name)), nodes: .}
    | next_reboot_step' --slurpfile settings "$RUN/settings" --slurpfile own "$BUNDLE/node.json" "$RUN/summaries")
  [[ -n $next ]] || return 0
  action=$(field "$next" .action)
  node=$(field "$next" '.node | tojson')
  name=$(field "$node" .name)
  [[ $action != begin ]] || attempt may_reboot "$name" || return 0
  try_take_lease_for_upkeep
  case $action in
    begin) begin_reboot "$node" ;;
    drain) drain_and_restart "$node" ;;
    wait) : >"$RUN/busy" ;;
    postpone) postpone_reboot "$name" "$(field "$next" .why)" ;;
    finish)
      store_reboot_state "$name" null
      record_event Node "$name" Normal RebootFinished "It is back from its reboot."
      ;;
    "give up")
      mark_reboot "$node" overdue
      record_event Node "$name" Warning RebootOverdue "It is not back from its reboot. No other node reboots until it is, or is gone."
      ;;
  esac
}

# mark_reboot NODE STAGE
mark_reboot() {
  local name state
  name=$(field "$1" .name)
  state=$(jq --compact-output --arg stage "$2" '{$stage, boot, since: (now | floor)}' <<<"$1")
  store_reboot_state "$name" "$state"
}

# store_reboot_state NAME STATE
store_reboot_state() {
  local patch
  patch=$(reboot_patch "$2")
  kube patch node "$1" --type merge --patch "$patch"
}

# postpone_reboot NAME WHY
postpone_reboot() {
  store_reboot_state "$1" "{\"notBefore\": $(($(date +%s) + POSTPONE_SECONDS))}"
  record_event Node "$1" Warning RebootPostponed "Its reboot waits for at least an hour. $2"
}

# pool_of NODE: prints nothing for a master.
pool_of() {
  jq --compact-output --argjson node "$1" '.pools[] | select(.set == $node.set)' "$RUN/settings"
}

# may_reboot NAME: a master only while every other master serves, and etcd keeps its quorum without it.
may_reboot() {
  local address others other
  address=$(jq --raw-output --arg name "$1" '.masters[] | select(.name == $name).address' "$BUNDLE/node.json") || return
  [[ -n $address ]] || return 0
  others=$(jq --raw-output --arg name "$1" '.masters[] | select(.name != $name).address' "$BUNDLE/node.json") || return
  for other in $others; do
    kubectl --request-timeout 5s --server "https://$other:6443" get --raw /readyz || return
  done
  restart_is_safe "$(doc .self.address)" "$address"
}

begin_reboot() {
  local name is_autoscaled kept
  name=$(field "$1" .name)
  is_autoscaled=$(pool_of "$1" | jq .isAutoscaled)
  try_list_unmanaged_pods "$name"
  kept=$(jq --raw-output 'map(select(.isKept).pod)[:20] | join(", ")' "$RUN/unmanaged")
  if [[ -n $kept ]]; then
    postpone_reboot "$name" "No controller would bring back these pods, and their pool has keepUnmanagedPods: $kept."
    return
  fi
  : >"$RUN/busy"
  # The next round decides again, from what the autoscaler has left.
  [[ $is_autoscaled != true ]] || attempt try_pause_autoscaler || return 0
  mark_reboot "$1" draining
  record_event Node "$name" Normal RebootBegun "It is drained, to reboot for its updates.$(jq --raw-output \
    'select(length > 0) | " No controller brings back: \(map(.pod)[:20] | join(", "))."' "$RUN/unmanaged")"
}

# The machine is found in Azure by its name, since a node could claim any provider ID.
drain_and_restart() {
  local name pool set=$SINGLE_VMS id
  name=$(field "$1" .name)
  pool=$(pool_of "$1")
  id=$name
  : >"$RUN/busy"
  [[ -z $pool ]] || attempt peers_are_balanced "$name" || return 0
  attempt try_drain_node "$name" && attempt may_reboot "$name" || return 0
  [[ -z $pool ]] || attempt has_left_service_balancers "$name" || return 0
  if [[ -n $pool ]]; then set=$(set_of "$pool"); fi
  if [[ $set != "$SINGLE_VMS" ]]; then
    observe_instances "$set"
    id=$(jq --exit-status --raw-output --arg name "$name" '.[] | select(.node == $name).id' "$RUN/instances")
  fi
  # First, since this master may be the one that goes down.
  mark_reboot "$1" restarting
  attempt try_restart_machine "$set" "$id" ||
    record_event Node "$name" Warning RebootFailed "Azure has not confirmed its restart. $(tail -n 1 "$RUN/attempted")"
}
