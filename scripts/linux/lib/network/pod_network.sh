# shellcheck shell=bash
# A node's part of the pod network.

CLOUD_INIT_SETTING=/etc/cloud/cloud.cfg.d/99-kubewright.cfg

# node_address 4|6
node_address() {
  jq --exit-status --raw-output ".network.interface[0].ipv$1.ipAddress[0].privateIpAddress" "$RUN/instance" ||
    fail "This machine's NIC has no IPv$1 address." "Run \`pulumi up --refresh\`, which restores the NIC."
}

ensure_pod_network() {
  if doc .azureCni >/dev/null; then
    free_pod_addresses
    ensure_azure_cni
  fi
  if ! command -v iptables >/dev/null; then pull_image "$(doc '"\(.imageRepository)/kube-proxy:\(.kubernetesVersion)"')"; fi
  step service "Starting the pod firewall" unit_log kubewright-pod-firewall
  ensure_service kubewright-pod-firewall /opt/kubewright/boot/pod-firewall.sh
}

# cloud-init gives the node every address of its NIC, the pods' too, before it reads any custom data. Packets for a pod
# would then end at the node, and etcd's peers would see a source that is in no certificate.
free_pod_addresses() {
  local file
  step host "Leaving the NIC's further addresses to the pods"
  if [[ -d $ROOT/etc/cloud/cloud.cfg.d && ! -e $ROOT$CLOUD_INIT_SETTING ]]; then
    # At the next boot cloud-init would restore its data source from this cache, with the setting as it was.
    rm -f "$ROOT/var/lib/cloud/instance/obj.pkl"
    echo 'datasource: {Azure: {apply_network_config_for_secondary_ips: false}}' | write_file "$CLOUD_INIT_SETTING" 644
  fi
  jq --raw-output '.network.interface[0].ipv4.ipAddress[1:][].privateIpAddress + "/"' "$RUN/instance" >"$RUN/pod-addresses"
  # Deleting the addresses alone would last only until networkd next configures the link.
  for file in "$ROOT"/etc/netplan/50-cloud-init.yaml "$ROOT"/etc/systemd/network/10-cloud-init-*.network; do
    if [[ -e $file ]] && grep --quiet --fixed-strings --file "$RUN/pod-addresses" "$file"; then
      # shellcheck disable=SC2094  # write_file renames a draft over it.
      without_static_addresses <"$file" | write_file "${file#"$ROOT"}" "$(stat --format %a "$file")"
      rm -f "$STATE/pod-addresses.freed"
    fi
  done
  if [[ ! -e $STATE/pod-addresses.freed && -n $(held_pod_addresses) ]]; then
    if command -v netplan >/dev/null; then netplan generate; fi
    networkctl reload
  fi
  wait_for "the node to have only its own address" "Find what else configures this machine's NIC." try_drop_pod_addresses
  touch "$STATE/pod-addresses.freed"
}

# A filter for the file that cloud-init writes for netplan or for networkd, whose only static addresses are the pods'.
without_static_addresses() {
  grep --invert-match --extended-regexp '^ *addresses:$|^ *- "?[0-9.]+/[0-9]+"?$|^\[Address\]$|^Address=[0-9./]+$'
}

# Prints ADDRESS/PREFIX and its link, for each of the pods' addresses that the node holds.
held_pod_addresses() {
  ip -oneline -4 address show scope global |
    awk 'NR == FNR { pods[$1]; next } substr($4, 1, index($4, "/")) in pods { print $4, $2 }' <(echo - && cat "$RUN/pod-addresses") -
}

try_drop_pod_addresses() {
  local held address link
  held=$(held_pod_addresses) || return
  if [[ -n $held ]]; then
    while read -r address link; do ip address delete "$address" dev "$link"; done <<<"$held"
    echo "It still had $(wc -l <<<"$held") addresses of pods."
    return 1
  fi
  # networkd may be asking for its lease again.
  ip -oneline -4 address | grep --fixed-strings " $(node_address 4)/" >/dev/null &&
    metadata instance/compute /dev/null --data api-version=2021-02-01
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
