load helpers

setup() {
  setup_node
  mkdir "$BUNDLE/manifests"
  echo '{"items": [{"kind": "DaemonSet", "metadata": {"name": "kube-proxy-windows"}}]}' >"$BUNDLE/manifests/windows.json"
  echo '{"routedPods": false}' >"$BUNDLE/node.json"
  jq --null-input '{items: [{metadata: {name: "good"}, spec: {providerID: "x"}, status: {conditions: [{type: "Ready", status: "True"}]}}]}' >"$RUN/get-nodes"
  jq --null-input '{items: ["late", "good"] | map({metadata: {name: "id-\(.)"}, data: {node: ., report: "start failed on \(.)"}})}' >"$RUN/get-configmap"
  stub kubectl 'case "$*" in *"get nodes"*) cat "$RUN/get-nodes" ;; *"get configmap"*) cat "$RUN/get-configmap" ;; esac'
  # shellcheck disable=SC2329
  list_instances() {
    jq --null-input '["early", "late", "good", "slow"] | map({instanceId: ., properties: {vmId: "id-\(.)", osProfile: {computerName: ascii_upcase},
      instanceView: {extensions: [{statuses: [{code: "ProvisioningState/\(if . == "early" then "failed/31" else "succeeded" end)", message: "Finished"}],
        substatuses: [{code: "ComponentStatus/StdErr/succeeded", message: "stderr of \(.)"}]}]}}})' >"$RUN/instance-list"
  }
}

@test "an instance that is not usable has the failure of its extension, or of its start-up task" {
  observe_instances set
  [[ $(jq --compact-output --sort-keys 'map({(.node): .failure}) | add' "$RUN/instances") == \
    '{"early":"stderr of early","good":null,"late":"start failed on late","slow":null}' ]]
}

@test "a single VM's report ends the wait once" {
  run single_vms_are_usable good late
  [[ $status != 0 && $(<"$RUN/cause") == *"start failed on late" ]]
  [[ $(calls_to 'delete configmap .* id-late') == 1 ]]
}

@test "a usable VM's report fails nothing, and a VM without one is waited for" {
  single_vms_are_usable good
  run single_vms_are_usable good slow
  [[ $status != 0 && $output == "slow has not joined." && ! -e $RUN/cause ]]
}

@test "wanted workloads stay and are checked, and the reports of machines that are gone go" {
  tidy_after_windows_pools
  [[ $(calls_to 'delete daemonset,namespace .* --field-selector metadata.name!=kube-proxy-windows ') == 1 ]]
  [[ $(calls_to 'rollout status .* daemonset/kube-proxy-windows') == 1 ]]
  [[ $(calls_to 'delete configmap .* id-late$') == 1 && $(calls_to id-good) == 0 ]]
}

@test "without a Windows pool no report is read" {
  echo '{"items": []}' >"$BUNDLE/manifests/windows.json"
  observe_instances set
  install_windows_workloads
  [[ $(calls_to configmap) == 0 && $(calls_to apply) == 0 ]]
}
