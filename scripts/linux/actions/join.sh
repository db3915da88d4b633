# shellcheck shell=bash
# Run by a scale set's extension, or by a single VM's Run Command: trades the pool's token for this kubelet's own certificate.

KUBELET_CERTIFICATE=/var/lib/kubelet/pki/kubelet-client-current.pem

join() {
  local name
  prepare_node
  name=$(jq --exit-status --raw-output '.compute.osProfile.computerName | ascii_downcase' "$RUN/instance")
  configure_kubelet "$name"
  install_secret_files
  ensure_host_entry "$(doc .api.address)" "$(doc .api.name)"

  step api "Reaching the API server"
  wait_for "the internal load balancer" "Check that a master is running, and that no rule blocks port 6443." api_get /readyz

  ensure_kubelet
  step kubelet "Joining the cluster" unit_log kubelet
  wait_for "the kubelet to register" "Read its log below." \
    api_get "/api/v1/nodes/$name" --cert "$KUBELET_CERTIFICATE" --key "$KUBELET_CERTIFICATE"
  finish_node
}

api_get() {
  curl --silent --show-error --fail --max-time 10 --noproxy '*' --output /dev/null \
    --cacert /etc/kubernetes/pki/ca.crt "${@:2}" "$(doc .api.url)$1"
}
