# shellcheck shell=bash
# The static pods, which kubeadm writes. Each carries a digest of all that it was made from, so that a run knows
# beforehand whether a pod will restart, and afterwards whether the new one is up.

MANIFESTS=/etc/kubernetes/manifests
PKI=/etc/kubernetes/pki
CONTROL_PLANE=(kube-apiserver kube-controller-manager kube-scheduler)

# Once a member has data it ignores its initial cluster. `existing` makes it exit if it ever finds none.
write_kubeadm_config() {
  local members ipv6=''
  # The endpoints of the `kubernetes` Service must be of its own family.
  if doc '.families == [6]' >/dev/null; then ipv6=$(node_address 6); fi
  members=$(cat "$STATE/initial-cluster" 2>/dev/null || echo "$(doc .self.name)=$(own_peer_url)")
  {
    cat "$BUNDLE/kubeadm/init.json"
    echo ---
    jq --arg members "$members" --arg ipv6 "$ipv6" '
      (select($ipv6 != "").apiServer.extraArgs += [{name: "advertise-address", value: $ipv6}])
      | .etcd.local.extraArgs += [{name: "initial-cluster", value: $members},
      {name: "initial-cluster-state", value: "existing"}]' "$BUNDLE/kubeadm/cluster.json"
  } >"$RUN/kubeadm.yaml"
}

# kubeadm would copy the proxy's variables into every pod, etcd's too.
kubeadm_phase() {
  env --unset={http,https,no}_proxy --unset={HTTP,HTTPS,NO}_PROXY kubeadm init phase "$@" --config "$RUN/kubeadm.yaml"
}

pod_digest() {
  local settings=$BUNDLE/kubeadm/cluster.json
  if [[ $1 == etcd ]]; then
    digest_of <(jq '.etcd, .imageRepository, .kubernetesVersion' "$settings") "$PKI"/etcd/*.crt
  else
    digest_of <(jq 'del(.etcd)' "$settings") "$PKI"/*.crt "$PKI"/{sa.pub,encryption.json} <(jq .ownFiles "$BUNDLE/secrets.json") \
      <(doc .settingsDigest)
  fi
}

manifest_is_current() {
  grep --quiet --no-messages "kubewright.io/digest: sha256-$(pod_digest "$1")" "$MANIFESTS/$1.yaml"
}

control_plane_is_current() {
  local name
  for name in "${CONTROL_PLANE[@]}"; do manifest_is_current "$name" || return; done
}

write_digest_patch() {
  jq --null-input --arg digest "sha256-$(pod_digest "$1")" '{metadata: {labels: {"kubewright.io/digest": $digest}}}' |
    write_file "/etc/kubernetes/patches/$1+merge.json" 600
}

ensure_etcd_manifest() {
  manifest_is_current etcd && return
  write_digest_patch etcd
  kubeadm_phase etcd local
}

# new_kubeconfig NAME: kubeadm signs it with the cluster's CA. It would keep an old one, however near its expiry.
new_kubeconfig() {
  rm -f "$RUN/$1.conf"
  kubeadm_phase kubeconfig "$1" --kubeconfig-dir "$RUN"
  embed_authorities "$RUN/$1.conf"
}

ensure_control_plane_manifests() {
  local name
  control_plane_is_current && return
  for name in admin controller-manager scheduler; do
    new_kubeconfig "$name"
    write_file "/etc/kubernetes/$name.conf" 600 <"$RUN/$name.conf"
  done
  for name in "${CONTROL_PLANE[@]}"; do write_digest_patch "$name"; done
  kubeadm_phase control-plane all
}
