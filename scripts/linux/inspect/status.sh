# shellcheck shell=bash
# Sent by `kubewright status`, after lib/redact.sh and lib/health.sh.
# It needs nothing that a failed run may not have installed.

last_step() {
  local log
  # shellcheck disable=SC2012
  log=$(ls -t "$ROOT"/var/log/kubewright/{prepare,converge,admit,retire,join,preflight,rescue,equip}.log 2>/dev/null | head -n 1)
  [[ -n $log ]] || return 0
  echo "action $(basename "$log" .log)"
  sed --quiet 's/^== /step /p' "$log" | tail -n 1
  sed --quiet 's/^-- /ended /p' "$log" | tail -n 1
  flock --nonblock --shared "$ROOT/run/kubewright.lock" true || echo "busy yes"
}

# ask_etcd PATH BODY
ask_etcd() {
  local pki=$ROOT/etc/kubernetes/pki
  curl --silent --fail --max-time 5 --noproxy '*' --http1.1 --cacert "$pki/etcd/ca.crt" \
    --cert "$pki/apiserver-etcd-client.crt" --key "$pki/apiserver-etcd-client.key" --data "$2" "https://127.0.0.1:2379/$1"
}

etcd_health() {
  [[ -e $ROOT/etc/kubernetes/pki/etcd/ca.crt ]] || return 0
  # Only a voting member of a quorum takes this write. The key is /kubewright/status, which Kubernetes does not read.
  if [[ $(ask_etcd v3/maintenance/alarm '{"action": "GET"}') == *NOSPACE* ]]; then
    echo "etcd full"
  elif ask_etcd v3/kv/put '{"key": "L2t1YmV3cmlnaHQvc3RhdHVz"}' >/dev/null; then
    echo "etcd healthy"
  else
    echo "etcd unhealthy"
  fi
  if /opt/bin/kubectl --kubeconfig "$ROOT/etc/kubernetes/admin.conf" --request-timeout 5s get --raw /readyz >/dev/null 2>&1; then
    echo "api healthy"
  else
    echo "api unhealthy"
  fi
}

# What only the API server knows: all the nodes that wait for a reboot, and the pools that repair leaves alone.
upkeep_state() {
  local kubectl=(/opt/bin/kubectl --kubeconfig "$ROOT/etc/kubernetes/admin.conf" --request-timeout 10s)
  [[ -e $ROOT/etc/kubernetes/admin.conf ]] || return 0
  # A node that has just rebooted still carries its report from the boot before.
  # shellcheck disable=SC2016
  "${kubectl[@]}" get nodes --output json 2>/dev/null | /opt/bin/jq --raw-output '
    [.items[] | (.status.nodeInfo.bootID // "") as $boot | select(any(.status.conditions[]?;
      .type == "RebootRequired" and .status == "True" and (.message // "" | contains($boot)))).metadata.name]
    | "reboots \(length) \(.[:10] | join(" "))"'
  "${kubectl[@]}" get configmap --namespace kube-system kubewright-repairs --ignore-not-found --output json 2>/dev/null |
    /opt/bin/jq --raw-output '.data.pools | fromjson | to_entries | map(select(.value.notice))[:4][] | "held \(.key) \(.value.notice)"'
}

status() {
  local kept=$ROOT/opt/kubewright/current
  {
    last_step
    etcd_health
    certificates
    if needs_reboot; then echo "reboot required"; fi
    upkeep_state
    if curl --silent --fail --max-time 5 --noproxy '*' --output /dev/null http://127.0.0.1:10248/healthz; then
      echo "kubelet healthy"
    else
      echo "kubelet unhealthy"
    fi
    if [[ -e $kept/actions/backups.sh ]]; then bash "$kept/main.sh" backups 2>/dev/null | grep '^snapshot'; fi
  } | redact | cut -c 1-600
}
