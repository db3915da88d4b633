#!/bin/bash
# Usage: pod-firewall.sh MTU DIRECT-RANGES METADATA-ADDRESS HOST-ADDRESS TOOLS-IMAGE
#
# Azure carries a pod's address only towards the direct ranges, so other traffic leaves as the node. Pods are kept from
# the identity's tokens and from protected settings. That rule is in `mangle`, where no rule of kube-proxy comes first.
set -euo pipefail

IFS=, read -ra direct <<<"$2"
tools_image=$5
RULES=/run/kubewright-firewall.rules

# Not every image has iptables, and kube-proxy's does.
tool() {
  if command -v "$1" >/dev/null; then
    "$@"
  else
    ctr --namespace k8s.io run --rm --net-host --privileged --mount "type=bind,src=$RULES,dst=$RULES,options=rbind:ro" \
      "$tools_image" "kubewright-firewall-$$-$RANDOM" "$@"
  fi
}

# fill_chain PROGRAM TABLE PARENT CHAIN RULE...: in one step, so that no packet meets it half filled.
fill_chain() {
  local program=$1 table=$2 parent=$3 chain=$4
  shift 4
  printf '%s\n' "*$table" ":$chain - [0:0]" "${@/#/-A $chain }" COMMIT >"$RULES"
  tool "$program-restore" --wait --noflush "$RULES" </dev/null
  tool "$program" --wait --table "$table" --check "$parent" --jump "$chain" 2>/dev/null </dev/null ||
    tool "$program" --wait --table "$table" --append "$parent" --jump "$chain" </dev/null
}

# masquerade PROGRAM RANGE...
masquerade() {
  local program=$1 range rules=()
  shift
  for range in "$@"; do rules+=("-d $range -j RETURN"); done
  for range in "$@"; do rules+=("-s $range -m addrtype ! --src-type LOCAL ! --dst-type LOCAL -j MASQUERADE"); done
  if (($# > 0)); then fill_chain "$program" nat POSTROUTING KUBEWRIGHT-MASQUERADE "${rules[@]}"; fi
}

link=$(ip -4 route show default | awk '{ for (i = 1; i < NF; i++) if ($i == "dev" && !found++) print $(i + 1) }')
ip link set dev "$link" mtu "$1"

ipv4=() ipv6=()
for range in "${direct[@]}"; do
  if [[ $range == *:* ]]; then ipv6+=("$range"); else ipv4+=("$range"); fi
done
masquerade iptables "${ipv4[@]}"
masquerade ip6tables "${ipv6[@]}"
fill_chain iptables mangle FORWARD KUBEWRIGHT-PODS "-d $3 -j DROP" "-d $4 -p tcp -m multiport --dports 80,32526 -j DROP"
