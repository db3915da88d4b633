# shellcheck shell=bash
# Run on each master in turn: brings it to this bundle's scripts, document and keys, from any earlier state.

RUNTIME_CONFIG=$ROOT/etc/containerd/config.toml

converge() {
  local own next
  hold_off_upkeep
  prepare_node
  jq .sshKeys "$BUNDLE/node.json" >"$RUN/wanted-keys"
  authorize_keys "$RUN/wanted-keys"
  ensure_images
  ensure_sandbox_image
  mount_etcd_disk
  refuse_other_epoch
  check_new_principal
  refuse_unreadable_secrets
  install_identity
  refuse_unsafe_restart
  ensure_etcd_data
  ensure_etcd
  own=$(doc .self.address)
  make_room "$own"
  wait_for_kms_plugin
  ensure_control_plane
  remove_unused_kms_plugin
  # The kubelet moves last, since it may never be newer than the API server.
  ensure_kubelet
  restart_readers_of_azure_json
  publish_issuer
  rewrite_secrets
  install_admin_kubeconfig
  ensure_maintenance
  finish_node
  wait_for "the API server" "Read the log below." \
    unless_webhook_is_down try_lift_failure_marks "kubernetes.io/hostname=$(doc .self.name)"

  # The next master may be about to restart, or be the one that this update repairs.
  step etcd_health "Checking the other etcd members"
  next=$(next_master)
  wait_for "the other members" "$REPAIR_ADVICE" restart_is_safe "$own" "$next"
}

# The master goes on serving, since the cluster may depend on it. A refusal for another member's sake is not its fault.
converge_has_failed() {
  restore_sandbox_image || true
  [[ $(<"$RUN/code") != "${EXIT_CODES[etcd_health]}" && -e $KUBECONFIG ]] || return 0
  kubectl --request-timeout 10s patch node "$(doc .self.name)" --type merge \
    --patch "{\"metadata\": {\"labels\": {\"$FAILED_LABEL\": \"$(<"$RUN/code")\"}}, \"spec\": {\"unschedulable\": true}}"
}

# kubeadm's list may have another tag of it than containerd is told to use.
ensure_sandbox_image() {
  local setting
  setting=$(grep '^sandbox_image' "$RUNTIME_CONFIG")
  pull_image "$(jq --raw-output . <<<"${setting#*=}")"
  echo "$setting" >"$STATE/pulled-sandbox"
}

# No pod can start without that image, so containerd goes back to the last one that was pulled.
restore_sandbox_image() {
  local pulled=$STATE/pulled-sandbox
  [[ -s $pulled ]] && ! grep --quiet --line-regexp --fixed-strings --file "$pulled" "$RUNTIME_CONFIG" || return 0
  sed --in-place --expression "/^sandbox_image/{r $pulled" --expression 'd}' "$RUNTIME_CONFIG"
  rm -f "$STATE/containerd.applied"
  systemctl restart --no-block containerd
}

mount_etcd_disk() {
  step etcd_disk "Mounting the etcd disk" unit_log kubewright-etcd-disk
  require_commands blkid mkfs.ext4 mountpoint resize2fs
  systemctl enable --quiet kubewright-etcd-disk
  wait_for "the disk" "Run \`pulumi up --refresh\`, which attaches it again." systemctl restart kubewright-etcd-disk
  mountpoint --quiet "$ETCD_DISK" || fail "$ETCD_DISK is not mounted." "Restart this master."
}

install_identity() {
  local address
  address=$(doc .self.address)
  step etcd_start "Installing keys"
  ip -oneline -4 address | grep --fixed-strings " $address/" >/dev/null ||
    fail "This machine does not have $address, the address in its certificates and in etcd." \
      "Run \`pulumi up --refresh\`, which restores the NIC."
  install_secret_files
  install_azure_json
  ensure_host_entry "$address" "$(doc .api.name)"
  configure_kubelet "$(doc .self.name)"
}

refuse_unsafe_restart() {
  local own
  manifest_is_current etcd && control_plane_is_current && try_list_former_containers etcd "$(current_pod etcd)" &&
    [[ ! -s $RUN/former ]] && return
  own=$(doc .self.address)
  step etcd_health "Checking that a restart keeps the quorum"
  wait_for "the other members" "$REPAIR_ADVICE" may_restart "$own"
}

# One call that fails does not show that a member is down, and so cannot take the quorum with it.
may_restart() {
  local _
  for _ in 1 2 3; do
    if etcd_is_healthy "$1"; then
      restart_is_safe "$1" "$1"
      return
    fi
  done
}

# The first master needs its role on the storage account before it can form a cluster. A new one may take longer to
# work than all else together, so the wait has a deadline of its own, and costs the other steps nothing.
wait_for_storage_role() {
  local left=$((DEADLINE - SECONDS))
  [[ $(doc .self.slot) == 0 && $(disk_state) == empty ]] || return 0
  step azure "Waiting for the role on the state storage account"
  set_deadline "$(doc .roleSeconds)"
  wait_for "blob storage" "$AZURE_ADVICE" marker_is_known
  set_deadline "$left"
}

marker_is_known() {
  [[ $(marker_state) != unknown ]]
}

ensure_etcd_data() {
  local restore
  wait_for_storage_role
  step etcd_membership "Deciding how etcd starts"
  if data_is_stale; then drop_stale_data; fi
  wait_for "a safe way to start etcd" \
    "Start the other masters, or check their role on the state storage account. If a majority has lost its data, restore a snapshot." \
    try_decide
  case $(<"$RUN/decision") in
    initialise)
      step etcd_start "Forming a new etcd cluster" tail "$RUN/forming.log"
      restore=$(doc '.restore // ""')
      if [[ -n $restore ]]; then restore_data; else initialise_data; fi
      ;;
    join) join_as_learner ;;
  esac
  if [[ $(doc .self.slot) == 0 ]]; then
    step azure "Recording that etcd is formed"
    wait_for "blob storage" "$AZURE_ADVICE" try_write_marker
  fi
}

ensure_etcd() {
  step etcd_start "Writing etcd's manifest"
  write_kubeadm_config
  # The kubelet starts with this certificate, and at once asks for one that it renews by itself.
  new_kubeconfig kubelet
  write_file /etc/kubernetes/bootstrap-kubelet.conf 600 <"$RUN/kubelet.conf"
  if ! manifest_is_current etcd && [[ -e $MANIFESTS/etcd.yaml ]] && kubelet_answers; then
    # It leaves the load balancers first, so that no call meets an API server without its etcd.
    stop_static_pod kube-apiserver
  fi
  ensure_etcd_manifest
  forget_untrusted_kubelet
  if [[ -e /etc/kubernetes/kubelet.conf ]]; then embed_authorities /etc/kubernetes/kubelet.conf; fi
  kubelet_answers || ensure_kubelet
  step etcd_start "Starting etcd" pod_log etcd
  wait_for "etcd to vote" "Read its log below." static_pod_is_up etcd
  refuse_peer_mismatch
}

ensure_control_plane() {
  local name
  step control_plane "Starting the API server" pod_log kube-apiserver
  new_kubeconfig super-admin
  ensure_control_plane_manifests
  wait_for "the API server" "Read its log below, and check apiServerConfig." static_pod_is_up kube-apiserver
  wait_for "the API server to accept access.json" "Read the log below." unless_webhook_is_down kube apply --server-side \
    --force-conflicts --field-manager kubewright --filename "$BUNDLE/manifests/access.json" --kubeconfig "$RUN/super-admin.conf"
  for name in "${CONTROL_PLANE[@]:1}"; do
    step control_plane "Checking $name" pod_log "$name"
    wait_for "$name" "Read its log below, and check the flags that the model gives it." static_pod_is_up "$name"
  done
  name=$(doc .self.name)
  step control_plane "Marking this node as a master"
  wait_for "its node" "Read the log below." unless_webhook_is_down try_mark_masters "$name"
  show_kubelet_its_role
}

# A kubelet that started before its API server can go on with a copy of its node that lacks the role, and rejects each pod that
# selects masters. $RUN/masters has the node as it was before this run marked it.
show_kubelet_its_role() {
  [[ -s $RUN/masters ]] || return 0
  if jq --exit-status '.metadata.labels["node-role.kubernetes.io/control-plane"] == null' "$RUN/masters" >/dev/null; then
    systemctl restart kubelet
  fi
}

install_admin_kubeconfig() {
  step host "Installing the administrator's kubeconfig"
  install -D --mode 600 "$KUBECONFIG" /root/.kube/config
  install_kubeconfig "$(doc .admin)" <"$KUBECONFIG"
}

ensure_maintenance() {
  step service "Starting the master's own services"
  keep_bundle
  systemctl enable --quiet --now kubewright-maintain.timer
  ensure_kept_service approve
  ensure_kept_service follow
  if [[ -e $BUNDLE/actions/upkeep.sh ]]; then
    ensure_kept_service upkeep "$KEPT_BUNDLE"/decisions/*.jq
  else
    systemctl disable --quiet --now kubewright-upkeep
  fi
}
