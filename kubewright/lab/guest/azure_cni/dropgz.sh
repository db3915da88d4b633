#!/bin/sh
# Usage: dropgz deploy NAME... The lab's stand-in for the one program in Azure CNI's image.
set -eu

[ "$1" = deploy ]
shift
for name; do
  case $name in
    azure-vnet | azure-vnet-ipam | azure-vnet-telemetry) cp "/payload/$name" "$name" ;;
    *) echo "The image has no $name." >&2 && exit 1 ;;
  esac
done
