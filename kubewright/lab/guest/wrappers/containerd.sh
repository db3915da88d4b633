#!/bin/bash
# The lab's containerd. A host that withholds CAP_SYS_RESOURCE lets no container lower its OOM score.
set -eu

if [[ ${1:-} == --config ]] && ! ((0x$(awk '/^CapBnd/ { print $2 }' /proc/self/status) >> 24 & 1)); then
  sed '/^\[plugins."io.containerd.grpc.v1.cri"\]/a restrict_oom_score_adj = true' "$2" >/run/kubewright-lab/containerd.toml
  set -- --config /run/kubewright-lab/containerd.toml "${@:3}"
fi
PATH=/run/kubewright-lab/bin:$PATH exec "$0.real" "$@"
