"""The root file system of every machine, and the programs that the mirror repacks from Debian."""

import re
from dataclasses import dataclass
from pathlib import Path

from ..commands import run
from .cache import built, short_digest

SUITE = "trixie"
# No more than a stock cloud image has, or the lab would hide a missing tool. The two libraries are for the mirror's
# jq and runc, whose upstream builds are static.
_IMAGE = (
    "systemd systemd-sysv systemd-resolved dbus udev cloud-init ca-certificates curl openssl iproute2 iptables "
    "nftables e2fsprogs kmod procps sudo openssh-server libjq1 libseccomp2"
)
_PARTS = "containerd runc containernetworking-plugins etcd-server etcd-client jq busybox-static"


@dataclass(frozen=True)
class Debian:
    root: Path
    parts: Path

    def libraries(self, *programs: str) -> dict[str, Path]:
        """The shared libraries that these programs of the root need, by the paths at which they are sought."""
        listed = run("chroot", self.root, "ldd", *programs)
        paths = set(re.findall(r"^\s.*?(/\S+) \(0x", listed, re.MULTILINE))
        real = run("chroot", self.root, "realpath", *sorted(paths)).split()
        return {path[1:]: self.root / target[1:] for path, target in zip(sorted(paths), real, strict=True)}


def ensure_debian() -> Debian:
    def build(folder: Path) -> None:
        for name, variant, packages in (("root", "minbase", _IMAGE), ("parts", "extract", _PARTS)):
            run("mmdebstrap", f"--variant={variant}", f"--include={packages}", SUITE, folder / name)
        forget_host(folder / "root")

    folder = built(f"debian-{short_digest(SUITE, _IMAGE, _PARTS)}", "Building the machines' Debian image", build)
    return Debian(folder / "root", folder / "parts")


def forget_host(root: Path) -> None:
    """These came from the host, or must differ between machines."""
    for pattern in ("etc/hostname", "etc/ssh/ssh_host_*", "var/lib/dbus/machine-id"):
        for path in root.glob(pattern):
            path.unlink()
    (root / "etc/machine-id").write_text("")
