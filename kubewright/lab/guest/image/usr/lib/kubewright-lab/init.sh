#!/bin/bash
# Usage: init.sh DISK-DELAY [LUN:DEVICE...]. A machine's first process: makes the container enough of a VM, and becomes systemd.
set -eu

while read -r _ target kind _; do
  if [[ $kind == cgroup* ]]; then mount -o remount,bind,rw "$target"; fi
done </proc/mounts
mount --make-rshared /

# What Azure's udev rules would make.
mkdir -p /dev/disk/azure/scsi1 /run/kubewright-lab /run/systemd/system/sysinit.target.wants
for disk in "${@:2}"; do
  echo "ln -s ../../../${disk#*:} /dev/disk/azure/scsi1/lun${disk%:*}"
done >/run/kubewright-lab/disks.sh
if [[ $1 == @(0|0.0) ]]; then
  bash /run/kubewright-lab/disks.sh
else
  # A child of this script would not outlive systemd's start.
  printf '[Unit]\nDefaultDependencies=no\n[Service]\nExecStart=/bin/bash -c "sleep %s && . /run/kubewright-lab/disks.sh"\n' "$1" \
    >/run/systemd/system/late-disks.service
  ln -s ../late-disks.service /run/systemd/system/sysinit.target.wants
fi

# The disk driver needs this folder, and looks for its disks there first. It must find none of the host's.
[[ -d /sys/bus/scsi ]] || install -D /usr/lib/kubewright-lab/runc.sh /run/kubewright-lab/bin/runc
mount --types tmpfs tmpfs /sys/bus
mkdir -p /sys/bus/scsi/devices
if [[ -d /sys/class/scsi_host ]]; then mount --types tmpfs tmpfs /sys/class/scsi_host; fi

# The kubelet reads the kernel's log and refuses swap, and a node sets these settings, which start at the kernel's
# defaults. None of that may reach the host.
ln -sf /dev/null /dev/kmsg
for setting in "swaps=Filename Type Size Used Priority" sys/vm/{overcommit_memory,panic_on_oom}=0 sys/kernel/{panic,panic_on_oops}=0 \
  sys/kernel/keys/{root_maxkeys=1000000,root_maxbytes=25000000} sys/fs/inotify/{max_user_instances=128,max_user_watches=8192}; do
  file=${setting%%=*}
  if [[ -e /proc/$file ]]; then
    echo "${setting#*=}" >"/run/kubewright-lab/${file##*/}"
    mount --bind "/run/kubewright-lab/${file##*/}" "/proc/$file"
  fi
done

# The lab has no apt source or console to offer.
for unit in apt-daily{,-upgrade}.timer console-getty.service; do
  ln -sf /dev/null "/etc/systemd/system/$unit"
done
systemctl --root / --quiet enable systemd-networkd

# Flatcar: Ignition runs once, the guest agent makes the account, and /usr is read-only.
if [[ -e /usr/lib/ignition-apply ]]; then
  if [[ -e /var/lib/kubewright-lab/ignition.json ]]; then
    container=lab /usr/lib/ignition-apply --offline /var/lib/kubewright-lab/ignition.json
    awk '$1 == "enable" { print $2 }' /etc/systemd/system-preset/*ignition.preset | xargs --no-run-if-empty systemctl --root / enable
    useradd --create-home "$(</var/lib/kubewright-lab/admin)"
    rm /var/lib/kubewright-lab/ignition.json
  fi
  mkdir -p /usr/lib/modules
  mount --bind /usr /usr
  mount -o remount,bind,ro /usr
fi

exec /usr/lib/systemd/systemd
