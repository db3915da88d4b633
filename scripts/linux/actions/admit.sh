# shellcheck shell=bash
# Run on one master after the last converge: installs what nodes need to be usable, and lets the pools join.

admit() {
  local names
  take_lock
  trust_extra_certificates
  step addons "Finishing what the masters have left"
  apply_file "$BUNDLE/manifests/access.json"
  doc '.masters[].name' >"$RUN/names"
  mapfile -t names <"$RUN/names"
  wait_for "the masters' nodes" "Read the log below." try_mark_masters "${names[@]}"
  wait_for "the API server" "Read the log below." try_lift_failure_marks
  step addons "Registering the pools' tokens"
  if jq --exit-status '.tokens.items != []' "$BUNDLE/secrets.json" >/dev/null; then
    jq .tokens "$BUNDLE/secrets.json" >"$RUN/tokens.json"
    apply_file "$RUN/tokens.json"
  fi

  write_addon_config
  install_kube_proxy
  install_windows_workloads
  install_releases network

  step nodes "Waiting until the masters are usable" unready_system_pods
  wait_for "the masters" "Start any master that is stopped, or read the log below." masters_are_usable
  # Any earlier, and both replicas would go to the first master that became usable.
  install_coredns

  set_deadline "$STEP_SECONDS"
  remove_unwanted_releases
  install_releases system
}

# Newer kubeadm calls the API server at the node's own address, so that must be the master which runs this step.
write_addon_config() {
  local own part
  # shellcheck disable=SC2016
  own=$(doc '.masters[] | select(.name == $name).address' --arg name "$(uname -n)")
  jq --arg own "$own" '.localAPIEndpoint.advertiseAddress = $own' "$BUNDLE/kubeadm/init.json" >"$RUN/kubeadm.yaml"
  for part in cluster kube-proxy; do echo --- && cat "$BUNDLE/kubeadm/$part.json"; done >>"$RUN/kubeadm.yaml"
}

try_kubeadm_phase() {
  # kubeadm would copy the proxy's variables into kube-proxy.
  env --unset={http,https,no}_proxy --unset={HTTP,HTTPS,NO}_PROXY kubeadm init phase "$@" --config "$RUN/kubeadm.yaml"
}

install_kube_proxy() {
  step addons "Installing kube-proxy"
  wait_for "the API server" "Read the log below." try_kubeadm_phase upload-config kubeadm
  addon_objects kube-proxy
  jq --slurp '{apiVersion: "v1", kind: "List", items: .}' "$RUN/objects" >"$RUN/kube-proxy.json"
  apply_file "$RUN/kube-proxy.json"
}

try_addon_objects() {
  try_kubeadm_phase addon "$1" --print-manifest >"$RUN/addon.yaml" || return
  # kubeadm mixes its own remarks into the manifest, and leaves out the line break after a separator.
  sed --in-place --regexp-extended '/^\[patches\]/d; s/^---(.)/---\n\1/' "$RUN/addon.yaml"
  kube create --dry-run=client --output json --filename "$RUN/addon.yaml" >"$RUN/addon.json" || return
  jq --raw-output '"---", .' "$RUN/addon.json" | bash "$BUNDLE/helm/patch/patch.sh" "$BUNDLE/patches/$1.json" >"$RUN/addon.yaml" || return
  kubectl patch --local --type merge --patch '{}' --output json --filename "$RUN/addon.yaml" >"$RUN/objects"
}

# addon_objects NAME: leaves kubeadm's objects for that add-on in $RUN/objects.
addon_objects() {
  wait_for "kubeadm's manifest of $1" "Read the log below." try_addon_objects "$1"
}

try_read_coredns() {
  kube get --namespace kube-system configmap/coredns deployment/coredns --ignore-not-found --output json >"$RUN/live"
}

# kubeadm would always put DNS at the range's tenth address. The Corefile and the replica count are the operator's
# once they exist.
install_coredns() {
  step addons "Installing CoreDNS"
  addon_objects coredns
  wait_for "the API server" "Read the log below." try_read_coredns
  jq --slurp --slurpfile node "$BUNDLE/node.json" --slurpfile live "$RUN/live" '
    def live($kind): first($live[0].items[]? | select(.kind == $kind)) // null;
    {apiVersion: "v1", kind: "List", items: .} | .items |= map(
      if .kind == "Service" then .spec.clusterIP = $node[0].dnsAddress | del(.metadata.resourceVersion)
      elif .kind == "Deployment" then .spec.replicas = (live("Deployment").spec.replicas // .spec.replicas)
      elif .kind == "ConfigMap" and live("ConfigMap") then empty
      else . end)' "$RUN/objects" >"$RUN/coredns.json"
  apply_file "$RUN/coredns.json"
}
