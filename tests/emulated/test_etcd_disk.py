"""The etcd disk's script on Debian's cloud kernel in QEMU, which has the SCSI and NVMe disks that a container lacks."""

import os
import shutil
import socket
import subprocess
from pathlib import Path

import pytest

from kubewright.lab.commands import run
from kubewright.lab.seal import why_machines_cannot_boot
from kubewright.lab.supply.cache import built, short_digest
from kubewright.lab.supply.debian import SUITE, bootstrap
from tests.support.models import ROOT

pytestmark = pytest.mark.long

# depmod needs liblzma5 to read the compressed modules, though kmod does not depend on it.
PACKAGES = "bash coreutils grep util-linux mount e2fsprogs kmod liblzma5 linux-image-cloud-amd64"


def build_system(folder):
    root = folder / "root"
    bootstrap(SUITE, "extract", PACKAGES, root)
    (kernel,) = root.glob("boot/vmlinuz-*")
    version = kernel.name.removeprefix("vmlinuz-")
    kernel.rename(folder / "kernel")
    for name in ("boot", "usr/share", "var", f"usr/lib/modules/{version}/kernel/net"):
        shutil.rmtree(root / name)
    for name in ("bin", "sbin", "lib", "lib64"):
        if not (root / name).exists():
            (root / name).symlink_to(f"usr/{name}")
    for name in ("proc", "sys", "dev"):
        (root / name).mkdir(exist_ok=True)
    run("chroot", root, "depmod", version)
    (folder / "system.cpio").write_bytes(archive(root))
    shutil.rmtree(root)


def archive(root):
    return subprocess.check_output("find . | cpio --quiet --create --format newc", shell=True, cwd=root)


def disk(folder, name):
    with (folder / name).open("w") as file:
        os.truncate(file.fileno(), 256 << 20)
    return ["-drive", f"id={name},file={folder / name},if=none,format=raw"]


def test_the_disk_is_found_formatted_once_and_grown_while_mounted(tmp_path, cannot_run):
    if obstacle := why_machines_cannot_boot() or (not shutil.which("qemu-system-x86_64") and "QEMU is needed."):
        cannot_run(obstacle)
    system = built(f"emulated-{short_digest(SUITE, PACKAGES)}", "Building the emulated VM's system", build_system)
    own = tmp_path / "own"
    own.mkdir()
    shutil.copy(ROOT / "scripts/linux/boot/mount-etcd-disk.sh", own)
    shutil.copy(Path(__file__).with_name("init.sh"), own / "init")
    (own / "init").chmod(0o700)
    (tmp_path / "initrd").write_bytes((system / "system.cpio").read_bytes() + archive(own))
    command = ["timeout", "600", "qemu-system-x86_64", "-nodefaults", "-display", "none", "-m", "1024", "-no-reboot"]
    command += ["-kernel", system / "kernel", "-initrd", tmp_path / "initrd", "-append", "console=ttyS0 quiet panic=-1"]
    command += ["-serial", "stdio", "-monitor", "unix:monitor,server,nowait"]
    command += [*disk(tmp_path, "scsi"), "-device", "virtio-scsi-pci", "-device", "scsi-hd,drive=scsi"]
    command += ["-device", "nvme,serial=remote"]
    for namespace in (1, 2, 3):
        command += [*disk(tmp_path, f"nvme{namespace}"), "-device", f"nvme-ns,drive=nvme{namespace},nsid={namespace}"]

    lines = []
    with subprocess.Popen(command, cwd=tmp_path, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as vm:
        for line in vm.stdout:
            lines.append(line.strip())
            if lines[-1] == "GROW":
                grow(tmp_path / "monitor")
                print(file=vm.stdin, flush=True)
    results = dict(line.removeprefix("RESULT ").split(": ") for line in lines if line.startswith("RESULT "))
    nvme = results.pop("namespace 2", None)
    assert results == {
        "no link and no remote controller": "1",
        "file systems so far": "0",
        "SCSI, blank": "0 /dev/sda",
        "SCSI, grown while mounted": "0 /dev/sda data",
        "SCSI has doubled": "1",
        "NVMe, blank": f"0 {nvme}",
        "NVMe without links, mounted": f"0 {nvme} data",
        "NVMe has doubled": "1",
        "NVMe without links, after a reboot": f"0 {nvme} data",
        "file systems in all": "2",
    }, "\n".join(lines)


def grow(path):
    with socket.socket(socket.AF_UNIX) as monitor:
        monitor.connect(str(path))
        monitor.sendall(b"block_resize scsi 1G\n")
        answer = b""
        while answer.count(b"(qemu)") < 2:
            answer += monitor.recv(4096)
