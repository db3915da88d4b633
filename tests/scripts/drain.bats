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
