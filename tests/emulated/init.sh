#!/bin/bash
# The emulated VM's first process. It tries the disk script on real SCSI and NVMe disks, and prints what came of each.
export PATH=/usr/sbin:/usr/bin
mount -t proc proc /proc
mount -t sysfs sysfs /sys
mount -t devtmpfs devtmpfs /dev
for module in virtio_pci virtio_scsi sd_mod nvme ext4 crc32c_generic; do modprobe "$module"; done
until [[ -e /dev/sda && -e /dev/nvme0n3 ]]; do sleep 1; done

# attempt TITLE MOUNT-POINT
attempt() {
  bash /mount-etcd-disk.sh 0 "$2"
  echo "RESULT $1: $? $(findmnt --noheadings --output SOURCE "$2") $(cat "$2/kept" 2>/dev/null)"
}

megabytes() {
  df --block-size M --output=size "$1" | tail -n 1 | tr -d ' M'
}

# link PATH DEVICE: as Azure's udev rules would, which look for Hyper-V's bus and so pass over these disks.
link() {
  rm -rf /dev/disk
  mkdir -p "/dev/disk/azure/${1%/*}"
  ln -s "$2" "/dev/disk/azure/$1"
}

attempt "no link and no remote controller" /none
echo "RESULT file systems so far: $(blkid --output device /dev/sda /dev/nvme0n* | wc -l)"

link scsi1/lun0 /dev/sda
attempt "SCSI, blank" /scsi
echo data >/scsi/kept
before=$(megabytes /scsi)
echo GROW
read -r _
attempt "SCSI, grown while mounted" /scsi
echo "RESULT SCSI has doubled: $(($(megabytes /scsi) > 2 * before))"

nvme=$(dirname "$(grep --files-with-matches --line-regexp 2 /sys/block/nvme0n*/nsid)")
echo "RESULT namespace 2: /dev/${nvme##*/}"
link data/by-lun/0 "/dev/${nvme##*/}"
attempt "NVMe, blank" /nvme
echo data >/nvme/kept
umount /nvme

# QEMU cannot grow a namespace, so the file system is made smaller than it.
e2fsck -f -p "/dev/${nvme##*/}" && resize2fs "/dev/${nvme##*/}" 100M
mount "/dev/${nvme##*/}" /nvme
before=$(megabytes /nvme)
rm -rf /dev/disk
# QEMU's controller cannot be given Azure's model name.
echo "MSFT NVMe Accelerator v1.0              " >/model
mount --bind /model /sys/class/nvme/nvme0/model
attempt "NVMe without links, mounted" /nvme
echo "RESULT NVMe has doubled: $(($(megabytes /nvme) > 2 * before))"
umount /nvme
attempt "NVMe without links, after a reboot" /nvme
echo "RESULT file systems in all: $(blkid --output device /dev/sda /dev/nvme0n* | wc -l)"
echo o >/proc/sysrq-trigger
sleep 60
