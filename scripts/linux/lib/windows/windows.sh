# shellcheck shell=bash
# Windows pools, seen from a master. Their nodes join after a restart, when no extension is left to report a failure,
# so they leave it in a ConfigMap that is named after their VM's ID.

NODE_REPORTS=kubewright-reports
WINDOWS_LABEL=kubewright.io/windows

has_windows_pools() {
  jq --exit-status '.items != []' "$BUNDLE/manifests/windows.json" >/dev/null
}

install_windows_workloads() {
  has_windows_pools || return 0
  step addons "Installing what Windows nodes run"
  apply_file "$BUNDLE/manifests/windows.json"
}

# Leaves [{uid, node, report}] in $RUN/node-reports.
observe_node_reports() {
  kube get configmap --namespace "$NODE_REPORTS" --output json >"$RUN/report-list" &&
    jq '[.items[] | select(.data.report) | {uid: .metadata.name, node: .data.node, report: .data.report}]' \
      "$RUN/report-list" >"$RUN/node-reports"
}

# Puts each report, and each extension's error output, where a Linux instance has its own in $RUN/instance-list.
add_windows_failures() {
  has_windows_pools || return 0
  observe_node_reports || return
  jq --slurpfile reports "$RUN/node-reports" '
    def error_output: .instanceView.extensions[]? | select(any(.statuses[]?; .code | test("^ProvisioningState/failed"; "i")))
      | .substatuses[]? | select(.code | test("/StdErr/"; "i")).message | select(length > 0);
    map(.properties |= (.vmId as $uid | [error_output, ($reports[0][] | select(.uid == $uid).report)] as [$text]
      | if $text then .instanceView.extensions = [{statuses: [{code: "ProvisioningState/failed", message: $text}]}] else . end))' \
    "$RUN/instance-list" >"$RUN/with-failures" && mv "$RUN/with-failures" "$RUN/instance-list"
}

# single_vms_are_usable NAME...: fails for good if one that is not has left a report. Such a VM is not replaced. It
# tries again by itself, so the report is taken away, and the next run waits for its next word.
single_vms_are_usable() {
  local failed
  nodes_are_usable "$@" && return
  has_windows_pools && observe_node_reports || return
  failed=$(jq --compact-output --slurpfile nodes "$RUN/nodes" \
    'first(.[] | select((.node | IN($ARGS.positional[])) and $nodes[0][.node].fault != ""))' "$RUN/node-reports" --args "$@")
  [[ -n $failed ]] || return
  kube delete configmap --namespace "$NODE_REPORTS" --ignore-not-found "$(field "$failed" .uid)" || return
  fail "$(field "$failed" '"\(.node) failed to join, and said:\n\(.report[:1700])"')" \
    "Lift that cause and run \`pulumi up\` again. The machine keeps trying."
}

# Not before the drain, since the last Windows nodes need their kube-proxy until then.
tidy_after_windows_pools() {
  local kept name
  step addons "Removing what no Windows pool needs"
  kept=$(jq --raw-output '[.items[].metadata.name | "metadata.name!=\(.)"] | join(",")' "$BUNDLE/manifests/windows.json")
  wait_for "the API server" "Read the log below." kube delete daemonset,namespace --namespace kube-system \
    --selector "$WINDOWS_LABEL" --field-selector "$kept" --wait=false
  has_windows_pools || return 0
  wait_for "the API server" "Read the log below." try_forget_gone_nodes
  for name in $(jq --raw-output '.items[] | select(.kind == "DaemonSet").metadata.name' "$BUNDLE/manifests/windows.json"); do
    step addons "Checking $name" unready_system_pods
    wait_for "its pods" "Read the log below." kube rollout status --namespace kube-system --timeout 10s "daemonset/$name"
  done
}

try_forget_gone_nodes() {
  observe_nodes && observe_node_reports || return
  jq --raw-output --slurpfile nodes "$RUN/nodes" '.[] | select($nodes[0][.node // ""] | not).uid' "$RUN/node-reports" |
    xargs --no-run-if-empty kubectl delete configmap --namespace "$NODE_REPORTS" --ignore-not-found
}
