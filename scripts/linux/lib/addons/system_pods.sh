# shellcheck shell=bash
# The last gate: the workloads of kubewright's own add-ons are rolled out, and none of their containers keeps crashing.

SYSTEM_LABEL=kubewright.io/addon

# A container with no readiness probe counts as ready the moment it starts, so a rollout's status proves little.
# It must have run for a few seconds, and after repeated crashes for longer than its last run did.
# shellcheck disable=SC2016
SYSTEM_FAULTS='
  def seconds_needed:
    (.lastState.terminated | values | select(.startedAt != null and .finishedAt != null and .reason != "Unknown")
      | (.finishedAt | fromdate) - (.startedAt | fromdate)) as $last
    | select(.restartCount > 1 and $last < 300) | [$last, 50] | min + 10;
  def container_fault:
    if .state.running == null then "is not running: \(.state[] | .reason)"
    elif now - (.state.running.startedAt | fromdate) >= (first(seconds_needed) // 5) then empty
    else "has only just started" end + if .restartCount > 0 then ", after \(.restartCount) restarts" else "" end;
  def rollout_fault(wanted; updated; available):
    select(.status.observedGeneration != .metadata.generation or (updated // 0) < wanted or (available // 0) < wanted)
    | "has \([updated // 0, available // 0] | min) of \(wanted // 0) pods up to date and available";
  .items[] | "\(.metadata.namespace) \(.metadata.name) " + (
    if .kind == "DaemonSet" then
      "- " + rollout_fault(.status.desiredNumberScheduled; .status.updatedNumberScheduled; .status.numberAvailable)
    elif .kind == "Deployment" then
      "- " + rollout_fault([.spec.replicas, .status.replicas] | max; .status.updatedReplicas; .status.availableReplicas)
    else
      select(.status.phase == "Running" and .metadata.deletionTimestamp == null and .metadata.ownerReferences[0].kind != "Job")
      | .status.containerStatuses[]? | "\(.name) " + container_fault
    end)'

# system_pods_are_sound KUBECTL-ARGUMENT...: leaves NAMESPACE NAME CONTAINER FAULT lines in $RUN/faults.
system_pods_are_sound() {
  kube get deployments,daemonsets,pods --output json "$@" >"$RUN/system" || return
  jq --raw-output "$SYSTEM_FAULTS" "$RUN/system" >"$RUN/faults" || return
  [[ -s $RUN/faults ]] || return 0
  head -n 5 "$RUN/faults" | sed --regexp-extended 's/^(\S+) (\S+) - /\1\/\2 /; t end; s/^(\S+) (\S+) (\S+) /\3 in \1\/\2 /; :end; s/$/./'
  return 1
}

# Such as by Pod Security Admission.
refused_pods() {
  kube get events --all-namespaces --field-selector reason=FailedCreate --sort-by .lastTimestamp --output json |
    jq --raw-output '.items[-2:][].message'
}

# Evidence: the last words of the first container at fault.
failing_system_pod() {
  local namespace pod container
  read -r namespace pod container _ < <(grep 'restarts$' "$RUN/faults") || { refused_pods; unready_system_pods; return; }
  kube logs --namespace "$namespace" "$pod" --container "$container" --previous --tail 6
}

check_system_pods() {
  local namespace
  step addons "Checking the add-ons' pods" failing_system_pod
  wait_for "those pods" "Read the log below." system_pods_are_sound --all-namespaces --selector "$SYSTEM_LABEL"
  # What an operator makes bears no label of ours.
  for namespace in $(doc_items .operatedNamespaces | jq --raw-output .); do
    wait_for "those pods" "Read the log below." operator_has_delivered "$namespace"
  done
}

operator_has_delivered() {
  system_pods_are_sound --namespace "$1" || return
  jq --exit-status '.items != []' "$RUN/system" >/dev/null || { echo "The operator has made nothing in $1." && return 1; }
}
