# shellcheck shell=bash
# What must follow a change of the CAs, or of certificates that had expired.

KUBELET_PKI=$ROOT/var/lib/kubelet/pki

any_certificate_has_expired() {
  local file
  for file in "$ROOT"/etc/kubernetes/pki/{,etcd/}*.crt; do
    if [[ -e $file ]] && ! openssl x509 -in "$file" -noout -checkend 0 >/dev/null; then return; fi
  done
  return 1
}

# A master's kubelet may hold a certificate from a CA that is no longer trusted. It starts again from a new one.
forget_untrusted_kubelet() {
  local use certificate
  for use in client server; do
    certificate=$KUBELET_PKI/kubelet-$use-current.pem
    [[ -e $certificate ]] || continue
    openssl verify -partial_chain -CAfile "$ROOT/etc/kubernetes/pki/ca.crt" "$certificate" >/dev/null 2>&1 && continue
    systemctl stop kubelet
    rm -f "$KUBELET_PKI/kubelet-$use"-*
    if [[ $use == client ]]; then rm -f "$ROOT/etc/kubernetes/kubelet.conf"; fi
  done
}

try_read_trust() {
  kube get configmap --namespace kube-system kubewright-trust --ignore-not-found --output 'jsonpath={.data.step}' >"$RUN/trust"
}

try_delete_pods_on() {
  kube get pods --all-namespaces --field-selector "spec.nodeName=$1" --output json |
    jq '.items |= map(select(.metadata.ownerReferences[0].kind // "Node" | . != "Node"))' >"$RUN/pods" || return
  jq --exit-status '.items == []' "$RUN/pods" >/dev/null || kubectl delete --ignore-not-found --timeout 90s --filename "$RUN/pods"
}

# A pod reads the CA once, and its token is renewed late. Agents are replaced at each stage, and masters are not.
restart_pods_after_rotation() {
  local name last
  wait_for "the API server" "Read the log below." try_read_trust
  last=$(<"$RUN/trust")
  [[ ${last:-0} != "$(doc .authorityStep)" ]] || return 0
  for name in $(doc '.masters[].name'); do
    step addons "Restarting the pods on $name, for the new CAs"
    wait_for "the API server" "Read the log below." try_delete_pods_on "$name"
  done
  jq '{apiVersion: "v1", kind: "ConfigMap", metadata: {namespace: "kube-system", name: "kubewright-trust"},
    data: {step: (.authorityStep | tostring)}}' "$BUNDLE/node.json" >"$RUN/trust.json"
  apply_file "$RUN/trust.json"
}

# embed_authorities KUBECONFIG: kubeadm puts in only the CA that signs.
embed_authorities() {
  sed --in-place "s|certificate-authority-data: .*|certificate-authority-data: $(base64 --wrap 0 "$ROOT/etc/kubernetes/pki/ca.crt")|" "$1"
}
