#!/bin/bash
# The kubewright lab's stand-in for Azure CNI in transparent mode. Like it, this gives each pod one of the secondary
# addresses that the NIC really has, on a link of its own whose name starts with azv.
set -euo pipefail
export PATH=/opt/bin:/usr/sbin:/usr/bin:/sbin:/bin

if [[ $CNI_COMMAND == VERSION ]]; then
  echo '{"cniVersion": "1.0.0", "supportedVersions": ["0.3.0", "0.3.1", "0.4.0", "1.0.0"]}'
  exit
fi

refuse() {
  jq --null-input --arg message "$1" '{code: 100, msg: $message}'
  exit 1
}

config=$(cat)
[[ $(jq --raw-output '"\(.mode) \(.ipam.type)"' <<<"$config") == "transparent azure-vnet-ipam" ]] ||
  refuse "The lab's stand-in knows only transparent mode with azure-vnet-ipam."
link=azv${CNI_CONTAINERID:0:11}
exec 9>/run/azure-vnet.lock
flock 9
ip link delete "$link" 2>/dev/null || true
[[ $CNI_COMMAND == ADD ]] || exit 0

# The machine's routes say which addresses are in use.
address=$(curl --silent --fail --noproxy '*' --header 'Metadata: true' 'http://169.254.169.254/metadata/instance?api-version=2021-02-01' |
  jq --raw-output --argjson routes "$(ip -json route)" \
    '[.network.interface[0].ipv4.ipAddress[1:][].privateIpAddress] - [$routes[].dst] | first // ""')
[[ -n $address ]] || refuse "Failed to allocate address: No available addresses"

mtu=$(</sys/class/net/eth0/mtu)
ip link add "$link" mtu "$mtu" type veth peer name "$CNI_IFNAME" mtu "$mtu" netns "$CNI_NETNS"
ip link set "$link" up
ip route add "$address" dev "$link"
sysctl --quiet "net.ipv4.conf.$link.proxy_arp=1" "net.ipv4.neigh.$link.proxy_delay=0"
nsenter "--net=$CNI_NETNS" ip -batch - <<COMMANDS
address add $address/32 dev $CNI_IFNAME
link set $CNI_IFNAME up
route add default via 169.254.1.1 dev $CNI_IFNAME onlink
COMMANDS
jq --arg name "$CNI_IFNAME" --arg sandbox "$CNI_NETNS" --arg address "$address/32" \
  '{cniVersion, interfaces: [{name: $name, sandbox: $sandbox}], ips: [{version: "4", interface: 0, address: $address}]}' <<<"$config"
