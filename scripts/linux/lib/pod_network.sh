# shellcheck shell=bash
# A node's part of the pod network.

# node_address 4|6
node_address() {
  jq --exit-status --raw-output ".network.interface[0].ipv$1.ipAddress[0].privateIpAddress" "$RUN/instance" ||
    fail "This machine's NIC has no IPv$1 address." "Run \`pulumi up --refresh\`, which restores the NIC."
}

ensure_pod_network() {
  if doc .azureCni >/dev/null; then ensure_azure_cni; fi
  if ! command -v iptables >/dev/null; then pull_image "$(doc '"\(.imageRepository)/kube-proxy:\(.kubernetesVersion)"')"; fi
  step service "Starting the pod firewall" unit_log kubewright-pod-firewall
  ensure_service kubewright-pod-firewall /opt/kubewright/boot/pod-firewall.sh
}

try_pull_image() {
  ctr --namespace k8s.io images pull --hosts-dir /etc/containerd/certs.d "$1" >/dev/null 2>"$RUN/pull-error" && return
  tail -n 1 "$RUN/pull-error"
  if tail -n 1 "$RUN/pull-error" | grep --quiet ': not found$'; then
    fail "The image $1 does not exist." "Check its registry in the model, and mirrorProfile.registries."
  fi
  return 1
}

pull_image() {
  step image "Pulling $1" unit_log containerd
  wait_for "the registry" "Check that the machine can resolve and reach it." try_pull_image "$1"
}

# The image's one program unpacks the plugins, and verifies them.
ensure_azure_cni() {
  local image plugins=(azure-vnet azure-vnet-ipam azure-vnet-telemetry) work=$STATE/azure-cni
  image=$(doc .azureCni.image)
  if doc .azureCni.listAddresses >/dev/null; then list_nic_addresses | write_file /etc/kubernetes/interfaces.json 644; fi
  [[ $(cat "$work.applied" 2>/dev/null) != "$image" ]] || return 0
  pull_image "$image"
  step image "Installing Azure CNI"
  mkdir -p "$work"
  remove_container kubewright-azure-cni
  ctr --namespace k8s.io run --rm --mount "type=bind,src=$work,dst=/out,options=rbind:rw" --cwd /out \
    "$image" kubewright-azure-cni /dropgz deploy "${plugins[@]}"
  chmod 755 "$work"/*
  mv --target-directory /opt/cni/bin "$work"/*
  echo "$image" >"$work.applied"
}

list_nic_addresses() {
  jq '{Interfaces: [.network.interface[0] | {MacAddress: .macAddress, IsPrimary: true, IPSubnets: [.ipv4 | {
    Prefix: "\(.subnet[0].address)/\(.subnet[0].prefix)",
    IPAddresses: (.ipAddress | to_entries | map({Address: .value.privateIpAddress, IsPrimary: (.key == 0)}))}]}]}' "$RUN/instance"
}
