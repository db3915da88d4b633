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
  echo '{"pools": [{"name": "plain", "labels": {}}]}' >"$BUNDLE/node.json"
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
