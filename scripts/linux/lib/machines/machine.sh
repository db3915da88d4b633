# shellcheck shell=bash
# What any action starts with.

take_lock() {
  step lock "Waiting for other runs on this machine"
  exec 9>/run/kubewright.lock
  wait_for "the lock" "Let the other run end, and run \`pulumi up\` again." flock --nonblock 9
}

# An extension or a Run Command can start while cloud-init still runs.
take_over_from_first_boot() {
  step cloud_init "Waiting for cloud-init" tail /var/log/cloud-init-output.log
  # Its own failures do not matter here, since everything that it wrote for us is written again.
  if command -v cloud-init >/dev/null; then
    cloud-init status --wait >/dev/null || echo "cloud-init ended with status $?"
  fi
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
  local installed=/etc/ssl/certs/kubewright-extra.pem
  if [[ -e $BUNDLE/extra-ca.pem ]]; then
    write_file "$installed" 644 <"$BUNDLE/extra-ca.pem"
    cat "$CA_BUNDLE" "$installed" >"$RUN/trusted.pem"
    export CURL_CA_BUNDLE=$RUN/trusted.pem
  else
    rm -f "$ROOT$installed"
  fi
}

prepare_tools() {
  step host "Checking the image"
  require_commands awk curl find ip openssl sha256sum sysctl systemctl tar
  mkdir -p "$STATE"
  trust_extra_certificates
  ensure_download "${JQ_DOWNLOAD[@]}"
}

# install_kubeconfig USER: from standard input. Written as that user, so that a link in their home cannot point root's
# write elsewhere.
install_kubeconfig() {
  runuser --user "$1" -- sh -c 'cd && umask 077 && mkdir -p .kube && cat >.kube/config'
}
