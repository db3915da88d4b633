#!/bin/sh
# The lab's etcd is 3.5, where these two flags of 3.6 still have their experimental names.
set -eu

for argument; do
  shift
  case $argument in
    --feature-gates=InitialCorruptCheck=true) argument=--experimental-initial-corrupt-check=true ;;
    --watch-progress-notify-interval=*) argument=--experimental-${argument#--} ;;
  esac
  set -- "$@" "$argument"
done
exec /etcd.real "$@"
