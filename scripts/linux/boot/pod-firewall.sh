#!/bin/bash
# Usage: pod-firewall.sh POD-RANGE METADATA-ADDRESS HOST-ADDRESS
#
# Azure carries a pod's address only between nodes, so other traffic leaves as the node. Pods are kept from the
# identity's tokens and from protected settings. That rule is in `mangle`, where no rule of kube-proxy comes first.
set -euo pipefail

iptables-restore --wait --noflush <<RULES
*nat
:KUBEWRIGHT-MASQUERADE - [0:0]
-A KUBEWRIGHT-MASQUERADE -s $1 ! -d $1 -m addrtype ! --dst-type LOCAL -j MASQUERADE
COMMIT
*mangle
:KUBEWRIGHT-PODS - [0:0]
-A KUBEWRIGHT-PODS -d $2 -j DROP
-A KUBEWRIGHT-PODS -d $3 -p tcp -m multiport --dports 80,32526 -j DROP
COMMIT
RULES

ensure_jump() {
  iptables --wait --table "$1" --check "$2" --jump "$3" 2>/dev/null || iptables --wait --table "$1" --append "$2" --jump "$3"
}

ensure_jump nat POSTROUTING KUBEWRIGHT-MASQUERADE
ensure_jump mangle FORWARD KUBEWRIGHT-PODS
