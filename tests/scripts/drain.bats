load helpers

# A scale set of 25 instances, whose live IDs are in $LIVE. The node named in $STUCK has a pod that cannot be evicted.
setup() {
  setup_node
  export LIVE=$RUN/live STUCK=none
  seq 1 25 >"$LIVE"
  stub kubectl '[[ $1 != drain || ${*: -1} != "$STUCK" ]] || { echo "pod/web would violate its disruption budget" && exit 1; }'
  observe_instances() {
    jq --slurp 'map({id: tostring, uid: tostring, node: "node-\(.)", fault: ""})' "$LIVE" >"$RUN/instances"
  }
  arm() {
    echo "deleted $(jq '.instanceIds | length' <<<"$3")" >>"$CALLS"
    grep --invert-match --line-regexp --file <(jq --raw-output '.instanceIds[]' <<<"$3") "$LIVE" >"$LIVE.new" || true
    mv "$LIVE.new" "$LIVE"
  }
  compute_url() { :; }
  echo '[]' >"$RUN/given-balancers"
  arm_list() { cp "$RUN/given-balancers" "$2"; }
  echo '{"azure": {"nodeGroup": "g"}, "pools": [{"name": "plain", "labels": {}}]}' >"$BUNDLE/node.json"
  echo '{"items": []}' | tee "$RUN/given-nodes" >"$RUN/given-pods"
  kube() { cat "$RUN/given-$2"; }
}

remove_all() {
  observe_instances
  select_instances .
  remove_chosen set
}

@test "a large set is drained in batches, stops at the deadline, and a rerun goes on from there" {
  set_deadline 0
  STUCK=node-14 run remove_all
  [[ $status == 1 && $(<"$RUN/cause") == *"pod/web"* && $(<"$RUN/step") == *"10 of 25 done"* ]]
  [[ $(xargs <"$LIVE") == "$(seq 11 25 | xargs)" ]]
  rm "$RUN/cause"
  run remove_all
  [[ $status == 0 && ! -s $LIVE && $(grep ^deleted "$CALLS" | xargs) == "deleted 10 deleted 10 deleted 5" ]]
}

# bare_pod_on POOL LABELS: beside one that a controller owns, and one on a node that stays.
bare_pod_on() {
  jq --null-input --arg pool "$1" --argjson labels "$2" \
    '{items: [{metadata: {name: "node-1", labels: ({agentpool: $pool} + $labels)}}]}' >"$RUN/given-nodes"
  jq --null-input '{items: [{metadata: {namespace: "a", name: "bare"}, spec: {nodeName: "node-1"}},
    {metadata: {namespace: "a", name: "owned", ownerReferences: [{controller: true}]}, spec: {nodeName: "node-1"}},
    {metadata: {namespace: "a", name: "elsewhere"}, spec: {nodeName: "other"}}]}' >"$RUN/given-pods"
}

@test "a pod without a controller is named, and the model's pool decides over its nodes' label" {
  bare_pod_on plain "{\"$KEEPS_LABEL\": \"true\"}"
  run remove_all
  [[ $status == 0 && $(LOG=log report_lost_pods) == "Warning: "*"brings back: a/bare." ]]
}

@test "a pool that kept such pods still does once it has left the model, and nothing is drained" {
  bare_pod_on removed "{\"$KEEPS_LABEL\": \"true\"}"
  run remove_all
  [[ $status == 1 && $(<"$RUN/cause") == *"a/bare on node-1." && $(calls_to "kubectl drain") == 0 ]]
}

# A load balancer holds the one instance, until the label has been set and `sleep` has been called, if ever.
balanced() {
  echo 1 >"$LIVE"
  echo '{"items": [{"metadata": {"name": "node-1", "labels": {}}, "status": {"addresses": [{"address": "10.0.0.4"}]}}]}' >"$RUN/given-nodes"
  jq --null-input '[{properties: {backendAddressPools: [{properties: {loadBalancerBackendAddresses:
    [{properties: {ipAddress: "10.0.0.4"}}]}}]}}]' >"$RUN/given-balancers"
}

@test "a drained node leaves the Services' load balancers before its machine is deleted" {
  balanced
  stub sleep 'grep --quiet exclude-from "$CALLS" && echo [] >"$RUN/given-balancers"'
  run remove_all
  [[ $status == 0 && $(grep --only-matching --extended-regexp 'drain|exclude-from|sleep|deleted' "$CALLS" | xargs) == "sleep drain exclude-from sleep deleted" ]]
}

# A new node of the same pool is Ready, and in no load balancer yet.
balanced_beside_a_new_node() {
  balanced
  jq '.items += [{metadata: {name: "new"}, status: {addresses: [{address: "10.0.0.5"}], conditions: [{type: "Ready", status: "True"}]}}]' \
    "$RUN/given-nodes" >"$RUN/both" && mv "$RUN/both" "$RUN/given-nodes"
  sed 's/10.0.0.4/10.0.0.5/' "$RUN/given-balancers" >"$RUN/only-new"
  jq --slurp add "$RUN/given-balancers" "$RUN/only-new" >"$RUN/old-and-new"
}

@test "no node is drained until the load balancers have the new ones, and have had time to probe them" {
  balanced_beside_a_new_node
  stub sleep 'if grep --quiet exclude-from "$CALLS"; then now=only-new; else now=old-and-new; fi; cp "$RUN/$now" "$RUN/given-balancers"'
  run remove_all
  [[ $status == 0 && $(grep --only-matching --extended-regexp 'drain|sleep [0-9]+|deleted' "$CALLS" | xargs) == "sleep 5 sleep 15 drain sleep 5 deleted" ]]
}

@test "a cloud controller that never adds the new node draws a warning" {
  balanced_beside_a_new_node
  EXCLUDE_SECONDS=0
  remove_all 3>"$RUN/said"
  [[ ! -s $LIVE && $(<"$RUN/said") == *"Warning: The cloud controller has not put new in"* ]]
}

@test "a reboot waits for the node's peers to be in the load balancers, and for the node to be out of them" {
  balanced_beside_a_new_node
  cp "$RUN/given-nodes" "$RUN/node-list"
  run peers_are_balanced node-1
  [[ $status == 1 && $output == "new is not yet"* ]]
  cp "$RUN/old-and-new" "$RUN/given-balancers"
  peers_are_balanced node-1
  run has_left_service_balancers node-1
  [[ $status == 1 && $output == *"is still in"* ]]
  grep --quiet 'exclude-from.*node-1' "$CALLS"
  cp "$RUN/only-new" "$RUN/given-balancers"
  has_left_service_balancers node-1
}

@test "a cloud controller that never takes it out draws a warning, and the roll goes on" {
  balanced
  EXCLUDE_SECONDS=0
  remove_all 3>"$RUN/said"
  [[ ! -s $LIVE && $(<"$RUN/said") == *"Warning: The cloud controller has left node-1"* ]]
}

# with_a_volume READY
with_a_volume() {
  echo 1 >"$LIVE"
  jq --null-input --arg ready "$1" '{items: [{metadata: {name: "node-1", labels: {}},
    status: {volumesInUse: ["disk"], conditions: [{type: "Ready", status: $ready}]}}]}' >"$RUN/given-nodes"
}

@test "a machine is deleted only once its kubelet has unmounted its volumes" {
  with_a_volume True
  stub sleep 'sed --in-place /\"disk\"/d "$RUN/given-nodes"'
  run remove_all
  [[ $status == 0 && $(grep --only-matching --extended-regexp 'drain|sleep|deleted' "$CALLS" | xargs) == "drain sleep deleted" ]]
}

@test "a volume that stays mounted draws a warning, and a node that is down is not waited for" {
  UNMOUNT_SECONDS=0
  with_a_volume True
  remove_all 3>"$RUN/said"
  [[ ! -s $LIVE && $(<"$RUN/said") == *"Warning: node-1 still uses a volume"* ]]
  with_a_volume Unknown
  remove_all 3>"$RUN/said"
  [[ ! -s $LIVE && $(<"$RUN/said") != *volume* ]]
}
