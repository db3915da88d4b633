# shellcheck shell=bash
# Sent by `kubewright logs`, after lib/redact.sh. Only the logs named here are read: never a key, a kubeconfig, a
# script's settings, the audit log, or the output of the user's own scripts.

ARCHIVE=$ROOT/run/kubewright-logs.gz

# section NAME COMMAND...
section() {
  echo "#### $1"
  # A key is known by its first line, so the filter comes before the cut.
  timeout 20 "${@:2}" 2>&1 | redact | tail -n "$LINES_EACH" | cut -c 1-500 | sed 's/^####/ &/'
}

sections() {
  local file unit pod
  for file in "$ROOT"/var/log/{kubewright/*.log,cloud-init-output.log,waagent.log}; do
    if [[ -e $file && $file != */extension-* ]]; then section "${file##*/}" tail -n 5000 "$file"; fi
  done
  for unit in kubelet containerd 'kubewright-*'; do
    section "journal-${unit%-\*}.log" journalctl --no-pager --no-hostname --lines 2000 --unit "$unit"
  done
  for pod in etcd kube-apiserver kube-controller-manager kube-scheduler kube-proxy cloud-controller-manager cloud-node-manager; do
    file=$(find "$ROOT/var/log/pods" -path "*/kube-system_$pod-*.log" -printf '%T@ %p\n' 2>/dev/null | sort -n | tail -n 1)
    if [[ -n $file ]]; then section "pod-$pod.log" tail -n 2000 "${file#* }"; fi
  done
  section failed-units.txt systemctl --failed --no-pager
  section disks.txt df --human-readable / /var/lib /var/lib/etcddisk
  section addresses.txt ip -brief address
}

# gather KIB: keeps as many lines of each log as fit, and prints the archive's size and digest.
gather() {
  umask 077
  for LINES_EACH in 2000 500 200 100 50 20 10 5; do
    sections | gzip --best >"$ARCHIVE"
    (($(stat --format %s "$ARCHIVE") > $1 * 1024)) || break
  done
  echo "$(stat --format %s "$ARCHIVE") $(sha256sum <"$ARCHIVE" | cut -c 1-64)"
}

# piece OFFSET BYTES: Azure returns 4 KB of each stream, so both carry a piece. The last one removes the archive.
piece() {
  tail -c "+$(($1 + 1))" "$ARCHIVE" | head -c "$2" | base64 --wrap 0
  tail -c "+$(($1 + $2 + 1))" "$ARCHIVE" | head -c "$2" | base64 --wrap 0 >&2
  if (($1 + 2 * $2 >= $(stat --format %s "$ARCHIVE"))); then rm "$ARCHIVE"; fi
}
