# shellcheck shell=bash
# Run by a timer on each master, from the bundle that its last converge kept.

maintain() {
  exec 9>/run/kubewright.lock
  flock --nonblock 9 || return 0
  # A later epoch on the disk means that a restore is under way.
  mountpoint --quiet "$ETCD_DISK" && (($(disk_epoch) <= $(doc .epoch))) || return 0
  # An update may be waiting for the lock.
  set_deadline 45
  if [[ $(disk_state) == empty ]]; then
    rejoin
    return
  fi
  case $(etcd_role) in
    # A large database takes longer to arrive than one run lasts.
    learner) wait_for "etcd to vote" "Read its log below." try_become_voter ;;
    leader) back_up ;;
  esac
}

back_up() {
  doc '.backup.minutes > 0' >/dev/null || return 0
  trust_extra_certificates
  wait_for "blob storage" "$AZURE_ADVICE" try_list_snapshots
  if snapshot_is_due; then take_snapshot scheduled "$(doc .self.address)"; fi
}

# Only in place of this master's own lost member, and only beside a quorum. All else is for `pulumi up`.
rejoin() {
  observe_peers
  [[ $PEERS == quorum ]] || return 0
  list_members "$HEALTHY_PEER"
  [[ -e $REJOINING || -n $(own_member .ID) ]] || return 0
  join_as_learner
  read_instance_metadata
  write_kubeadm_config
  ensure_etcd_manifest
  wait_for "etcd to vote" "Read its log below." static_pod_is_up etcd
}
