# shellcheck shell=bash
# The kubelet, on masters and agents.

# configure_kubelet NAME
configure_kubelet() {
  local family addresses='' resolver=/run/systemd/resolve/resolv.conf
  for family in $(doc '.families[]'); do addresses+=,$(node_address "$family"); done
  # A pod cannot reach systemd-resolved's loopback address, and CoreDNS would forward to itself.
  [[ -e $ROOT$resolver ]] || resolver=/etc/resolv.conf
  if doc '.families == [6]' >/dev/null; then
    # Azure's DNS has only IPv4, so such pods ask their node.
    printf '[Resolve]\nDNSStubListenerExtra=%s\n' "${addresses#,}" | write_file /etc/systemd/resolved.conf.d/kubewright-pods.conf 644
    ensure_resolver
    { sed '/^nameserver/d' "$ROOT$resolver" && echo "nameserver ${addresses#,}"; } | write_file /etc/kubernetes/resolv.conf 644
    resolver=/etc/kubernetes/resolv.conf
  fi
  printf 'NODE_NAME=%s\nNODE_ADDRESS=%s\nRESOLVER=%s\n' "$1" "${addresses#,}" "$resolver" | write_file /etc/kubernetes/kubelet.env 600
  (umask 022 && mkdir -p "$ROOT/etc/kubernetes/manifests")
}

kubelet_answers() {
  curl --silent --show-error --fail --max-time 5 --noproxy '*' --output /dev/null http://127.0.0.1:10248/healthz
}

kubelet_is_healthy() {
  local restarts
  kubelet_answers && return
  restarts=$(systemctl show --property NRestarts --value kubelet)
  ((restarts < 3)) || fail "The kubelet exits as soon as it starts: $(unit_log kubelet | grep --extended-regexp '"command failed"|^Error: ' |
    tail -n 1 | cut -c 1-600)" "Correct kubeletConfig."
  return 1
}

ensure_kubelet() {
  step kubelet "Starting the kubelet" unit_log kubelet
  ensure_service kubelet /etc/kubernetes/{kubelet.env,kubelet.yaml,pki/ca.crt} "$STATE/downloads/kubelet" <(jq .ownFiles "$BUNDLE/secrets.json")
  wait_for "the kubelet" "Read its log below." kubelet_is_healthy
}
