# shellcheck shell=bash
# A service on each master of a cluster with repair or patching. Only the etcd leader acts. Any error ends the run, and
# systemd starts it again.

ROUND_SECONDS=15
BUSY_ROUND_SECONDS=3

upkeep() {
  local end=$DEADLINE
  trust_extra_certificates
  step nodes "Looking after the nodes"
  while ((SECONDS < end)); do
    rm -f "$RUN/busy"
    set_deadline 10
    if [[ $(etcd_role) == leader ]]; then look_after_nodes; fi
    # An update that waits for the lease gets it in the longer pause between two reboots.
    if [[ -e $RUN/busy ]]; then sleep "$BUSY_ROUND_SECONDS"; else sleep "$ROUND_SECONDS"; fi
  done
}

look_after_nodes() {
  local holder
  try_read_lease
  holder=$(lease_holder)
  [[ -s $RUN/lease && $holder != update ]] || return 0
  try_read_data "$POOL_SETTINGS" "$RUN/published"
  # Settings from before a restore name the pools of another time.
  jq --slurpfile node "$BUNDLE/node.json" '.upkeep | select(.epoch == $node[0].epoch)' "$RUN/published" >"$RUN/settings"
  [[ -s $RUN/settings ]] || return 0
  kube get nodes --output json >"$RUN/node-list"
  decide reboot node_summaries "$RUN/node-list" >"$RUN/summaries"
  label_new_nodes
  if grep --quiet --fixed-strings "\"$EXCLUDE_LABEL\": \"kubewright\"" "$RUN/node-list"; then try_return_to_service_balancers; fi
  reboot_nodes
  if [[ $(jq '.repair != null' "$RUN/settings") == true ]]; then repair_pools; fi
  # Also after an update whose time with the lease has run out.
  if [[ ! -e $RUN/busy && $(jq '.spec.holderIdentity != null' "$RUN/lease") == true ]]; then
    try_resume_autoscaler
    try_write_lease "" 0
  fi
}

# Those that a repair or the autoscaler has added.
label_new_nodes() {
  # shellcheck disable=SC2016
  decide in_place 'unlabelled_nodes($settings[0].pools)' --slurpfile settings "$RUN/settings" "$RUN/node-list" >"$RUN/labels.json"
  if [[ -s $RUN/labels.json ]]; then attempt apply_file "$RUN/labels.json" || true; fi
}
