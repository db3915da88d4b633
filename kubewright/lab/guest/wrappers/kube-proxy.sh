#!/bin/sh
# The lab's kube-proxy leaves the size of the connection table alone, since that is the host's.
set -eu

for argument; do
  shift
  case $argument in
    --config=*)
      sed 's/^  maxPerCore: .*/  maxPerCore: 0/' "${argument#*=}" >/dev/shm/config.conf
      argument=--config=/dev/shm/config.conf
      ;;
  esac
  set -- "$@" "$argument"
done
exec /kube-proxy.real "$@"
