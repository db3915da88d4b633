#!/bin/bash
# The start of the lab's kubelet, which the real one follows. From 1.35 on it refuses cgroup version 1 unless it is told not to.
set -eu

real=/var/lib/kubewright-lab/kubelet-$(stat --format %Y-%s "$0")/kubelet
if [[ ! -x $real ]]; then
  sed '1,/^exec /d' "$0" | install -D /dev/stdin "$real.$$"
  mv "$real.$$" "$real"
fi
exec "$real" --fail-cgroupv1=false "$@"
