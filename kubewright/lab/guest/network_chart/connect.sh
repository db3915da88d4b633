#!/bin/bash
# One pass of the lab's stand-in for a pod network, run with the host's own tools: a bridge on this node's range, and
# with a tunnel, VXLAN to every other node's. With $POOL it claims a range of that. Without, the cloud controller gives one.
set -euo pipefail
PATH=/opt/bin:/usr/sbin:/usr/bin:/sbin:/bin
CLAIMS=namespaces/$NAMESPACE/configmaps

api() {
  curl --silent --show-error --fail --max-time 5 --noproxy '*' --cacert /etc/kubernetes/pki/ca.crt \
    --header "Authorization: Bearer $TOKEN" --header 'Content-Type: application/json' "${@:2}" \
    "https://$KUBERNETES_SERVICE_HOST:$KUBERNETES_SERVICE_PORT/api/v1/$1"
}

hardware_address() {
  local bytes
  IFS=. read -r -a bytes <<<"$1"
  printf '02:00:%02x:%02x:%02x:%02x' "${bytes[@]}"
}

claims='{}'
[[ -z $POOL ]] || claims=$(api "$CLAIMS?labelSelector=claim" | jq '[.items[].data] | add // {}')
# NAME ADDRESS RANGE
nodes=$(api nodes | jq --raw-output --argjson claims "$claims" --arg pool "$POOL" '.items[]
  | [.metadata.name, first(.status.addresses[]? | select(.type == "InternalIP").address),
    if $pool == "" then .spec.podCIDR else $claims[.metadata.name] end] | select(length == 3 and all) | join(" ")')
if ! read -r _ address range < <(grep "^$NODE " <<<"$nodes"); then
  if [[ -n $POOL && $claims != *"\"$NODE\""* ]]; then
    IFS=./ read -r a b c _ <<<"$POOL"
    number=$(jq length <<<"$claims")
    # Of two nodes that want one number, only one can create its object.
    api "$CLAIMS" --output /dev/null --data "{\"metadata\": {\"name\": \"range-$number\", \"labels\": {\"claim\": \"\"}},
      \"data\": {\"$NODE\": \"$a.$b.$((c + number)).0/24\"}}"
  fi
  echo "This node has no pod range yet."
  exit 1
fi

if [[ $MODE == tunnel ]]; then
  ip link show lab-vxlan >/dev/null 2>&1 ||
    ip link add lab-vxlan address "$(hardware_address "$address")" mtu "$MTU" type vxlan id 1 dstport 4789 local "$address" nolearning
  ip address replace "${range%/*}/32" dev lab-vxlan
  ip link set lab-vxlan up
  while read -r name other pods; do
    [[ $name != "$NODE" ]] || continue
    ip neighbour replace "${pods%/*}" lladdr "$(hardware_address "$other")" dev lab-vxlan nud permanent
    bridge fdb replace "$(hardware_address "$other")" dev lab-vxlan dst "$other"
    ip route replace "$pods" via "${pods%/*}" dev lab-vxlan onlink
  done <<<"$nodes"
  leaving=(POSTROUTING --table nat --source "$range" ! --destination "$range" ! --out-interface lab-vxlan --jump MASQUERADE)
  iptables --wait --check "${leaving[@]}" 2>/dev/null || iptables --wait --append "${leaving[@]}"
fi

[[ ! -e /etc/cni/net.d/10-lab.conflist ]] || exit 0
mkdir -p /etc/cni/net.d
jq --null-input --arg range "$range" --argjson mtu "$MTU" '{cniVersion: "1.0.0", name: "lab", plugins: [
  {type: "bridge", bridge: "lab0", isDefaultGateway: true, hairpinMode: true, mtu: $mtu,
    ipam: {type: "host-local", ranges: [[{subnet: $range}]]}},
  {type: "portmap", capabilities: {portMappings: true}}]}' >/etc/cni/net.d/draft
mv /etc/cni/net.d/draft /etc/cni/net.d/10-lab.conflist
