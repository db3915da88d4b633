# shellcheck shell=bash
# etcd's database against its quota. A member that reaches it raises the alarm NOSPACE, and the cluster takes no write.

# Leaves the alarms of that kind in $RUN/alarms, one a line.
try_list_space_alarms() {
  etcd_call "$1" v3/maintenance/alarm '{"action": "GET"}' &&
    jq --compact-output '.alarms[]? | select(.alarm == "NOSPACE")' "$RUN/etcd" >"$RUN/alarms"
}

# database_sizes ADDRESS: prints the size of its file, and how much of that is in use.
database_sizes() {
  etcd_call "$1" v3/maintenance/status '{}' >&2 && jq --exit-status --raw-output '"\(.dbSize | values) \(.dbSizeInUse // 0)"' "$RUN/etcd"
}

# A member answers nothing while it is defragmented, so that is held to the same check as a restart.
try_defragment() {
  restart_is_safe "$1" "$1" && ETCD_SECONDS=600 etcd_call "$1" v3/maintenance/defragment '{}'
}

# needs_defragmenting SIZE IN-USE QUOTA: once half the quota is taken, if that would free a tenth of the quota.
needs_defragmenting() {
  (($1 * 2 > $3 && ($1 - $2) * 10 > $3))
}

# defragment_members OWN-ADDRESS: one at a time, and this one, which may be the leader, last.
defragment_members() {
  local peers address sizes quota
  peers=$(peer_addresses)
  quota=$(doc .etcdQuotaBytes)
  for address in $peers "$1"; do
    sizes=$(database_sizes "$address") || continue
    needs_defragmenting "${sizes% *}" "${sizes#* }" "$quota" || continue
    step etcd_health "Defragmenting the etcd member at $address"
    try_defragment "$address" || return 0
  done
}

# The API servers compact by writing a key, which a full etcd refuses.
try_compact() {
  local revision
  etcd_is_healthy "$1" && revision=$(jq --exit-status --raw-output .header.revision "$RUN/etcd") || return
  ETCD_SECONDS=120 etcd_call "$1" v3/kv/compaction "{\"revision\": \"$revision\", \"physical\": true}" ||
    grep --quiet compacted "$RUN/etcd"
}

# Fails while a member that answers is within a twentieth of the quota, since its next write would raise the alarm again.
try_clear_space_alarms() {
  local addresses address sizes quota alarm
  addresses=$(doc '.masters[].address') && quota=$(doc .etcdQuotaBytes) || return
  for address in $addresses; do
    sizes=$(database_sizes "$address") || continue
    ((${sizes% *} * 20 < quota * 19)) ||
      { echo "etcd is full: the member at $address holds $((${sizes% *} >> 20)) MiB of $((quota >> 20))." && return 1; }
  done
  try_list_space_alarms "$1" || return
  while read -r alarm; do
    etcd_call "$1" v3/maintenance/alarm "$(field "$alarm" '. + {action: "DEACTIVATE"} | tojson')" || return
  done <"$RUN/alarms"
}

# make_room OWN-ADDRESS: does nothing unless etcd is full, and fails if it stays so.
make_room() {
  local said
  wait_for "etcd" "Read the log below." try_list_space_alarms "$1"
  [[ -s $RUN/alarms ]] || return 0
  step etcd_health "Making room in etcd, which is full"
  wait_for "etcd" "Read the log below." try_compact "$1"
  defragment_members "$1"
  said=$(try_clear_space_alarms "$1") || fail "$said" "Raise etcdStorageLimitGB, and run \`pulumi up\`."
}

# A converge must write, and any member that still has the old quota would raise the alarm again. So while etcd is
# full, every member gets the new quota before the first converge.
raise_quota_of_full_etcd() {
  local own present quota
  [[ -e $MANIFESTS/etcd.yaml ]] || return 0
  own=$(sed --quiet 's|.*--initial-advertise-peer-urls=https://\(.*\):2380.*|\1|p' "$MANIFESTS/etcd.yaml")
  present=$(sed --quiet 's/.*--quota-backend-bytes=\([0-9]*\).*/\1/p' "$MANIFESTS/etcd.yaml") quota=$(doc .etcdQuotaBytes)
  # A member that does not answer is left to its converge.
  ((present < quota)) && try_list_space_alarms "$own" && [[ -s $RUN/alarms ]] || return 0
  step etcd_health "Giving a full etcd its new quota"
  wait_for "the other members" "Start or repair that master first." restart_is_safe "$own" "$own"
  sed "s/--quota-backend-bytes=[0-9]*/--quota-backend-bytes=$quota/" "$MANIFESTS/etcd.yaml" >"$RUN/etcd.yaml"
  wait_for "containerd" "Restart this master." try_list_etcd_containers "$RUN/old-etcd"
  write_file /etc/kubernetes/manifests/etcd.yaml 600 <"$RUN/etcd.yaml"
  wait_for "etcd to restart" "Read its log below." has_restarted "$own"
}

try_list_etcd_containers() {
  containers io.kubernetes.container.name=etcd io.kubernetes.pod.namespace=kube-system >"$1"
}

has_restarted() {
  try_list_etcd_containers "$RUN/new-etcd" || return
  grep --quiet --invert-match --line-regexp --fixed-strings --file "$RUN/old-etcd" "$RUN/new-etcd" && etcd_is_healthy "$1"
}
