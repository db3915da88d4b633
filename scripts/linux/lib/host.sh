# shellcheck shell=bash
# What every machine needs before it can run a kubelet.

take_lock() {
  step lock "Waiting for other runs on this machine"
  exec 9>/run/kubewright.lock
  wait_for "the lock" "Let the other run end, and run \`pulumi up\` again." flock --nonblock 9
}

# An extension or a Run Command can start while cloud-init still runs.
take_over_from_first_boot() {
  step cloud_init "Waiting for cloud-init" tail /var/log/cloud-init-output.log
  # Its own failures do not matter here, since everything that it wrote for us is written again.
  cloud-init status --wait >/dev/null || echo "cloud-init ended with status $?"
  # The first boot works from frozen custom data, and may be retrying what this run corrects.
  systemctl stop kubewright-prepare 2>/dev/null || true
  take_lock
}

require_commands() {
  local name
  for name in "$@"; do
    command -v "$name" >/dev/null || fail "The image has no \`$name\` command." "Use an image that has it." host
  done
}

# Go programs read every file in /etc/ssl/certs. curl reads one bundle.
trust_extra_certificates() {
  local extra=$BUNDLE/files/etc/ssl/certs/kubewright-extra.pem
  [[ -e $extra ]] || return 0
  cat /etc/ssl/certs/ca-certificates.crt "$extra" >"$RUN/trusted.pem"
  export CURL_CA_BUNDLE=$RUN/trusted.pem
}

prepare_machine() {
  step host "Writing configuration"
  require_commands awk cmp curl find ip iptables openssl sysctl systemctl tar
  mkdir -p "$STATE"
  install_files
  systemctl daemon-reload
  trust_extra_certificates
  ensure_download "${JQ_DOWNLOAD[@]}"
  ensure_downloads
  prepare_kernel
  step service "Starting the pod firewall" unit_log kubewright-pod-firewall
  ensure_service kubewright-pod-firewall /opt/kubewright/boot/pod-firewall.sh
  step service "Starting containerd" unit_log containerd
  # It loads the system's trusted certificates once.
  ensure_service containerd /etc/containerd/config.toml "$STATE/downloads/containerd" \
    <(cat /etc/ssl/certs/kubewright-extra.pem 2>/dev/null || true)
}

prepare_kernel() {
  step kernel "Applying kernel settings"
  grep --quiet --word-regexp overlay /proc/filesystems || modprobe overlay
  [[ -e /proc/sys/net/bridge/bridge-nf-call-iptables ]] || modprobe br_netfilter
  sysctl --quiet --load /etc/sysctl.d/99-kubewright.conf ||
    fail "The kernel refused a setting." "Correct sysctldConfig."
}
