load helpers

setup() {
  setup_node
  DISK=$ROOT/dev/sdq
  mkdir -p "$ROOT"/dev/disk/azure/{scsi1,data/by-lun}
  truncate --size 2M "$DISK"
  for name in mount mkfs.ext4 resize2fs; do stub "$name" :; done
  stub mountpoint 'exit 32'
  stub blkid 'exit 2'
  stub blockdev 'stat --format %s "$2"'
}

mount_disk() {
  run bash "$LINUX/boot/mount-etcd-disk.sh" 0 "$ROOT/mnt"
}

@test "a blank disk is found by its LUN, on NVMe too, and formatted" {
  ln -s "$DISK" "$ROOT/dev/disk/azure/data/by-lun/0"
  mount_disk
  [[ $status == 0 && $(calls_to "mkfs.ext4.*$DISK") == 1 && $(calls_to "^mount .*$DISK") == 1 ]]
}

@test "a disk with a file system is mounted as it is" {
  ln -s "$DISK" "$ROOT/dev/disk/azure/scsi1/lun0"
  stub blkid 'echo ext4'
  mount_disk
  [[ $status == 0 && $(calls_to mkfs) == 0 && $(calls_to "^mount ") == 1 ]]
}

@test "a disk with content that blkid does not know is never formatted" {
  ln -s "$DISK" "$ROOT/dev/disk/azure/scsi1/lun0"
  echo damaged | dd of="$DISK" bs=1 seek=5000 conv=notrunc status=none
  mount_disk
  [[ $status == 1 && $(calls_to mkfs) == 0 && $output == *"left alone"* ]]
}

@test "a format that was cut short is done again, and one that ended never is" {
  ln -s "$DISK" "$ROOT/dev/disk/azure/scsi1/lun0"
  stub mkfs.ext4 'echo half | dd of="${*: -2:1}" bs=1 seek=135168 conv=notrunc status=none; exit 137'
  mount_disk
  [[ $status != 0 && $(calls_to "^mount ") == 0 ]]
  stub mkfs.ext4 :
  mount_disk
  [[ $status == 0 && $(calls_to "mkfs.* 2044k$") == 2 && $(calls_to "^mount ") == 1 ]]
  mount_disk
  [[ $status == 1 && $(calls_to mkfs) == 2 && $output == *"left alone"* ]]
}

@test "a mounted SCSI disk is scanned for a new size before its file system grows" {
  ln -s "$DISK" "$ROOT/dev/disk/azure/scsi1/lun0"
  write_file /sys/class/block/sdq/device/rescan 644 </dev/null
  stub mountpoint :
  stub resize2fs 'echo "after scan $(cat "$ROOT/sys/class/block/sdq/device/rescan")"'
  mount_disk
  [[ $status == 0 && $output == "after scan 1" && $(calls_to "^mount ") == 0 ]]
}

@test "a missing disk is an error" {
  mount_disk
  [[ $status == 1 && $output == "No disk is attached at LUN 0." ]]
}

nvme() {
  mkdir -p "$ROOT/sys/block/$1/device"
  echo "$2" >"$ROOT/sys/block/$1/nsid"
  echo "$3" >"$ROOT/sys/block/$1/device/model"
  truncate --size 2M "$ROOT/dev/$1"
}

@test "without Azure's links, the remote NVMe controller's namespace 2 is LUN 0, whatever its name" {
  nvme nvme0n1 2 "Microsoft NVMe Direct Disk v2"
  nvme nvme1n1 1 "MSFT NVMe Accelerator v1.0   "
  nvme nvme1n2 3 "MSFT NVMe Accelerator v1.0   "
  nvme nvme1n3 2 "MSFT NVMe Accelerator v1.0   "
  mount_disk
  [[ $status == 0 && $(calls_to mkfs) == 1 && $(calls_to "mkfs.ext4.*/nvme1n3 ") == 1 ]]
}
