#!/bin/bash
# Usage: mount-etcd-disk.sh LUN MOUNT-POINT. Runs at every boot, since device names change and LUNs do not.
set -euo pipefail

lun=$1
mount_point=$2

find_disk() {
  local path
  # The first path covers NVMe too, but only newer images have it.
  for path in "${ROOT:-}"/dev/disk/azure/{"data/by-lun/$lun","scsi1/lun$lun"}; do
    if [[ -e $path ]]; then
      readlink -f "$path"
      return
    fi
  done
  find_nvme_disk
}

# For an image without Azure's udev rules for NVMe. Remote disks are the namespaces of one controller: the OS disk is
# the first, and LUN 0 the second. Local disks have controllers of another model.
find_nvme_disk() {
  local block
  for block in "${ROOT:-}"/sys/block/nvme*n*; do
    [[ -e $block/nsid && -e ${ROOT:-}/dev/${block##*/} ]] || continue
    if [[ $(<"$block/device/model") == "MSFT NVMe Accelerator v1.0"* && $(<"$block/nsid") == $((lun + 2)) ]]; then
      echo "${ROOT:-}/dev/${block##*/}"
      return
    fi
  done
  return 1
}

for _ in {1..20}; do
  disk=$(find_disk) && break
  sleep 1
done
if [[ -z $disk ]]; then
  echo "No disk is attached at LUN $lun." >&2
  exit 1
fi

# mkfs that is cut short leaves a disk that is neither blank nor ext4. So while it runs, the disk's last 4 KiB say that
# there is nothing to lose.
MARK="kubewright is formatting this disk"
last_block=$(($(blockdev --getsize64 "$disk") / 4096 - 1))

write_last_block() {
  dd of="$disk" bs=4096 seek="$last_block" count=1 conv=notrunc,sync,fsync status=none
}

format() {
  write_last_block <<<"$MARK"
  mkfs.ext4 -q -F -L etcd -E nodiscard "$disk" "$((last_block * 4))k"
  write_last_block </dev/zero
}

is_blank() {
  [[ $(head -c 1M "$disk" | sha256sum) == "$(head -c 1M /dev/zero | sha256sum)" ||
  $(dd if="$disk" bs=4096 skip="$last_block" count=1 status=none | tr -d '\0') == "$MARK" ]]
}

format_if_blank() {
  local found status=0
  found=$(blkid --probe --output value --match-tag TYPE --match-tag PTTYPE "$disk") || status=$?
  # blkid also says 2 of a disk that it cannot read, so a blank one must prove to be blank.
  if ((status == 2)) && is_blank; then
    format
  elif [[ $found != ext4 ]]; then
    echo "The disk at LUN $lun is neither blank nor ext4 (${found:-unknown content}), so it is left alone." >&2
    exit 1
  fi
}

if ! mountpoint --quiet "$mount_point"; then
  format_if_blank
  mkdir -p "$mount_point"
  mount -o noatime "$disk" "$mount_point"
fi
# Linux may learn of a disk's new size only at boot, or when it is told to look. The first file is SCSI's, the second NVMe's.
for rescan in "${ROOT:-}/sys/class/block/${disk##*/}"/device/{rescan,rescan_controller}; do
  if [[ -e $rescan ]]; then echo 1 >"$rescan"; fi
done
resize2fs "$disk" || echo "The file system keeps its size."
