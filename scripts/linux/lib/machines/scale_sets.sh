# shellcheck shell=bash
# The pools' machines, seen together with their nodes. A SET is a scale set's name, or $SINGLE_VMS.

# Instances whose failure a run has reported. The next run replaces them.
REPORTED=kubewright-failed-instances
DRAIN_BATCH=10
# Stands for the VMs of all availability-set pools.
SINGLE_VMS="single VMs"
# For a VM or an instance that was read with its instance view.
IS_STOPPED='def is_stopped: any(.properties.instanceView.statuses[]?; .code | IN("PowerState/deallocated", "PowerState/stopped"));'

scale_set_url() {
  compute_url "virtualMachineScaleSets/$1"
}

# set_of POOL
set_of() {
  jq --raw-output --arg singles "$SINGLE_VMS" 'if .vms then $singles else .set end' <<<"$1"
}

list_instances() {
  if [[ $1 != "$SINGLE_VMS" ]]; then
    arm_list "$(scale_set_url "$1/virtualMachines")&\$expand=instanceView" "$RUN/instance-list"
  else
    arm_list "$(compute_url virtualMachines)" "$RUN/vms" &&
      jq --slurpfile node "$BUNDLE/node.json" 'map(select(.tags[$node[0].poolTag]))' "$RUN/vms" >"$RUN/instance-list"
  fi
}

# observe_instances SET: leaves [{id, uid, node, zone, fault, retiring, failure, stopped, deleting, isBusy}] in
# $RUN/instances, the ones most worth keeping first.
observe_instances() {
  list_instances "$1" && add_windows_failures && observe_nodes_of "$1" || return
  jq --slurpfile nodes "$RUN/nodes" "$IS_STOPPED"'
    map((.properties.osProfile.computerName | ascii_downcase) as $node | $nodes[0][$node] as $seen
    | is_stopped as $stopped | {
      id: (.instanceId // .name), uid: .properties.vmId, node: $node, zone: (.zones[0] // ""),
      fault: (if $seen.fault == "" and .properties.provisioningState == "Creating" then "is still being set up"
        elif $seen and $stopped then "is stopped"
        else $seen.fault // "has not joined" end), retiring: ($seen.retiring // false),
      $stopped,
      deleting: (.properties.provisioningState == "Deleting"),
      isBusy: (.properties.provisioningState == "Updating"),
      failure: (first(.properties.instanceView | (.extensions[]?.statuses[]?, .statuses[]?)
        | select(.code | test("^ProvisioningState/failed"; "i")) | .message // .code) // null)
    } | if .fault == "" then .failure = null else . end)
    | sort_by(.deleting, .failure != null, .fault != "", .retiring, (.id | tonumber? // 0))' "$RUN/instance-list" >"$RUN/instances"
}

# observe_nodes_of SET: only those with its label, if each instance has such a node. One that has lost its label must not
# pass for one that never joined.
observe_nodes_of() {
  if [[ $1 != "$SINGLE_VMS" ]]; then
    observe_nodes --selector "kubewright.io/set=$1" || return
    jq --exit-status --slurpfile nodes "$RUN/nodes" 'all($nodes[0][.properties.osProfile.computerName | ascii_downcase])' \
      "$RUN/instance-list" >/dev/null && return
  fi
  observe_nodes
}

read_instances() {
  wait_for "the instances of $1" "$AZURE_ADVICE" observe_instances "$1"
}

# pool_has_usable SET COUNT: fails for good as soon as too many instances have failed.
pool_has_usable() {
  observe_instances "$1" || return
  jq --exit-status --argjson count "$2" 'map(select(.fault == "")) | length >= $count' "$RUN/instances" >/dev/null && return
  if jq --exit-status --argjson count "$2" 'any(.failure) and (map(select(.failure | not)) | length < $count)' \
    "$RUN/instances" >/dev/null; then
    report_failed_instances
  fi
  jq --raw-output 'map(select(.fault != ""))[:4][] | "\(.node) \(.fault)."' "$RUN/instances"
  echo "$(jq 'map(select(.fault == "")) | length' "$RUN/instances") of $2 nodes are usable."
  return 1
}

# A stopped instance, or a Spot VM that was evicted and kept, still counts towards the capacity.
try_start_stopped() {
  local instances
  instances=$(jq --compact-output 'map(select(.stopped).id)' "$RUN/chosen") || return
  [[ $instances == '[]' ]] || arm POST "$(scale_set_url "$1/start")" "{\"instanceIds\": $instances}"
}

# A list of single VMs does not say which of them run.
try_start_vm() {
  arm GET "$(compute_url "virtualMachines/$1")&\$expand=instanceView" || return
  jq --exit-status "$IS_STOPPED"' is_stopped | not' "$RUN/arm" >/dev/null || arm POST "$(compute_url "virtualMachines/$1/start")" ''
}

# try_restart_machine SET ID: or starts it, if it is stopped.
try_restart_machine() {
  local path=virtualMachines/$2 verb
  [[ $1 == "$SINGLE_VMS" ]] || path=virtualMachineScaleSets/$1/$path
  arm GET "$(compute_url "$path")&\$expand=instanceView" || return
  verb=$(jq --raw-output "$IS_STOPPED"' if is_stopped then "start" else "restart" end' "$RUN/arm") &&
    arm POST "$(compute_url "$path/$verb")" ''
}

# try_update_scale_set SET COUNT TAGS [PATTERN]: raises its capacity, adds these tags, and drops others that match. Pulumi
# never writes to a scale set after creating it, because it would send a stale capacity.
try_update_scale_set() {
  local change
  arm GET "$(scale_set_url "$1")" || return
  change=$(jq --compact-output --argjson count "$2" --argjson tags "$3" --arg stale "${4:-^$}" '
    ((.tags | with_entries(select(.key | test($stale) | not))) + $tags) as $wanted
    | (if .sku.capacity < $count then {sku: (.sku + {capacity: $count})} else {} end)
    + (if $wanted != .tags then {tags: $wanted} else {} end)' "$RUN/arm") || return
  [[ $change == '{}' ]] || arm PATCH "$(scale_set_url "$1")" "$change"
}

report_failed_instances() {
  local failed
  failed=$(jq --compact-output 'map(select(.failure))' "$RUN/instances")
  field "$failed" "{apiVersion: \"v1\", kind: \"ConfigMap\", metadata: {namespace: \"kube-system\", name: \"$REPORTED\"},
    data: (map({key: .uid, value: .node}) | from_entries)}" | kube apply --server-side --field-manager kubewright --filename -
  fail "$(field "$failed" '"\(length) failed to join. \(.[0].node) said:\n\(.[0].failure | sub("(?s).*\\[stderr\\]\\s*"; "") | .[:1700])"')" \
    "Lift that cause and run \`pulumi up\` again, which replaces the failed instances."
}

try_read_reported() {
  kube get configmap --namespace kube-system "$REPORTED" --ignore-not-found --output json >"$RUN/reported"
}

# select_instances FILTER [JQ-ARGUMENT...]: leaves them in $RUN/chosen.
select_instances() {
  jq "$@" "$RUN/instances" >"$RUN/chosen"
}

# chosen_nodes [SLICE]: those that joined.
chosen_nodes() {
  jq --raw-output ".[${1:-0:}][] | select(.fault != \"has not joined\").node" "$RUN/chosen"
}

try_cordon_chosen() {
  chosen_nodes | xargs --no-run-if-empty kubectl patch node --type merge \
    --patch '{"metadata": {"labels": {"kubewright.io/retiring": ""}}, "spec": {"unschedulable": true}}'
}

# A node that an unfinished run cordoned may be wanted again.
try_uncordon_kept() {
  jq --raw-output '.[] | select(.retiring).node' "$RUN/chosen" | xargs --no-run-if-empty kubectl patch node --type merge \
    --patch '{"metadata": {"labels": {"kubewright.io/retiring": null}}, "spec": {"unschedulable": null}}' &&
    try_return_to_service_balancers
}

# The pods of a node that is down never finish ending, so they are not waited for once their grace has passed.
try_drain() {
  local patience
  patience=$(jq "if any(.[$1][]; .fault | test(\"^is (stopped|not Ready)\")) then 1 else 600 end" "$RUN/chosen") || return
  chosen_nodes "$1" >"$RUN/draining" || return
  xargs --no-run-if-empty --max-args 1 --max-procs "$DRAIN_BATCH" kubectl drain --ignore-daemonsets --delete-emptydir-data \
    --force --skip-wait-for-delete-timeout "$patience" --timeout 20s <"$RUN/draining" >"$RUN/drain" 2>&1 && return
  grep 'disruption budget' "$RUN/drain" | sort --unique | head -n 5 | grep . || tail -n 3 "$RUN/drain"
  return 1
}

# try_delete_instances SET SLICE
try_delete_instances() {
  local names name body
  if [[ $1 != "$SINGLE_VMS" ]]; then
    body=$(jq --compact-output "{instanceIds: .[$2] | map(.id)}" "$RUN/chosen") && arm POST "$(scale_set_url "$1/delete")" "$body"
    return
  fi
  # Pulumi deletes these VMs too, but only later, and until then their nodes would linger.
  names=$(jq --raw-output ".[$2][].id" "$RUN/chosen") || return
  for name in $names; do
    arm DELETE "$(compute_url "virtualMachines/$name")" || [[ $STATUS == 404 ]] || return
  done
}

chosen_are_gone() {
  observe_instances "$1" || return
  jq --exit-status --slurpfile chosen "$RUN/chosen" '($chosen[0] | map(.uid)) as $uids | all(.uid | IN($uids[]) | not)' \
    "$RUN/instances" >/dev/null || { echo "Azure is still deleting them." && return 1; }
}

try_delete_nodes() {
  jq --raw-output '.[].node' "$RUN/chosen" | xargs kubectl delete node --ignore-not-found
}

# remove_chosen SET [CALLS]: drains the instances in $RUN/chosen, and deletes exactly those, in at most so many calls.
# Lowering the capacity would let Azure pick.
remove_chosen() {
  local count size start batch nodes calls=${2:-$WRITES_AT_ONCE}
  count=$(jq length "$RUN/chosen")
  ((count > 0)) || return 0
  size=$(((count + calls - 1) / calls))
  ((size > DRAIN_BATCH)) || size=$DRAIN_BATCH
  wait_for "the API server" "Read the log below." try_cordon_chosen
  chosen_nodes >"$RUN/leaving"
  mapfile -t nodes <"$RUN/leaving"
  step drain "Looking for pods without a controller on $1"
  name_unmanaged_pods "${nodes[@]}"
  await_peers_in_service_balancers "${nodes[@]}"
  for ((start = 0; start < count; start += size)); do
    batch=$start:$((start + size))
    step drain "Draining $1 ($start of $count done)"
    wait_for "pods to leave" "Let these pods be evicted, or raise drainTimeoutSeconds. A rerun goes on from here." \
      try_drain "$batch"
    mapfile -t nodes <"$RUN/draining"
    leave_service_balancers "${nodes[@]}"
    await_unmounted_volumes "${nodes[@]}"
    step azure "Deleting drained instances of $1"
    wait_for "Azure" "$AZURE_ADVICE" try_delete_instances "$1" "$batch"
  done
  wait_for "the instances to go" "Run \`pulumi up\` again." chosen_are_gone "$1"
  wait_for "the API server" "Read the log below." try_delete_nodes
}
