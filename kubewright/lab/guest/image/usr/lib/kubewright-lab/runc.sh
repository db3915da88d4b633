#!/bin/sh
# The runc of a host whose kernel has no SCSI. A container's own /sys then lacks the folder that the disk driver mounts
# over, so that mount goes elsewhere.
set -eu

previous=
for argument; do
  if [ "$previous" = --bundle ]; then
    sed -i 's|"destination":"/sys/bus/scsi/devices"|"destination":"/run/scsi-devices"|' "$argument/config.json"
  fi
  previous=$argument
done
exec /opt/bin/runc "$@"
