"""A root file system with Flatcar's traits, and the real Ignition to set it up."""

import shutil
from pathlib import Path

from .cache import built, short_digest
from .debian import SUITE, bootstrap, forget_host

_PACKAGES = (
    "systemd systemd-sysv systemd-resolved dbus udev ca-certificates curl openssl iproute2 iptables nftables e2fsprogs "
    "kmod procps nfs-common ignition libjq1 libseccomp2"
)
_ABSENT = ("apt*", "dpkg*", "python*", "perl*", "nc", "netcat", "hostname", "cmp")
# Flatcar has these, and the node scripts act on them.
_IDLE_UNITS = ("update-engine", "locksmithd")


def ensure_flatcar() -> Path:
    def build(folder: Path) -> None:
        root = folder / "root"
        bootstrap(SUITE, "minbase", _PACKAGES, root)
        forget_host(root)
        shutil.copy(
            next(path for path in root.glob("usr/**/ignition") if path.is_file()), root / "usr/lib/ignition-apply"
        )
        for path in [path for pattern in _ABSENT for path in (root / "usr/bin").glob(pattern)]:
            path.unlink()
        for name in _IDLE_UNITS:
            (root / f"usr/lib/systemd/system/{name}.service").write_text("[Service]\nExecStart=/bin/sleep inf\n")
            (root / f"etc/systemd/system/multi-user.target.wants/{name}.service").symlink_to(
                f"/usr/lib/systemd/system/{name}.service"
            )

    name = f"flatcar-{short_digest(SUITE, _PACKAGES, _ABSENT, _IDLE_UNITS)}"
    return built(name, "Building an image with Flatcar's traits", build) / "root"
