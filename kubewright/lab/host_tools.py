"""The programs that the lab needs on its host, and how `kubewright lab setup` installs them."""

import os
import shutil
import sys
import urllib.request
from contextlib import suppress
from pathlib import Path

from .commands import run
from .errors import LabError
from .folder import cache_folder
from .progress import say
from .supply.programs import conda_tool, install_from_conda

# By program, its package in Debian and Ubuntu.
_PACKAGES = {
    "mmdebstrap": "mmdebstrap",
    "systemd-nspawn": "systemd-container",
    "nft": "nftables",
    "ip": "iproute2",
    "dnsmasq": "dnsmasq-base",
    "losetup": "mount",
    "mkfs.ext4": "e2fsprogs",
    "nsenter": "util-linux",
    "unshare": "util-linux",
    "openssl": "openssl",
}
_DEBIAN_KEYRING = Path("/usr/share/keyrings/debian-archive-keyring.gpg")
_PULUMI_INSTALLER = "https://get.pulumi.com"


def missing_tools() -> list[str]:
    """The tools that booting a machine needs and this host lacks."""
    return [program for program in _PACKAGES if not shutil.which(program)]


def install_tools(*, real: bool = False) -> None:
    packages = {_PACKAGES[program] for program in missing_tools()}
    packages |= {"skopeo"} if real and not shutil.which("skopeo") else set()
    packages |= set() if _DEBIAN_KEYRING.exists() else {"debian-archive-keyring"}
    if not packages:
        return
    if not shutil.which("apt-get"):
        say(f"To boot machines, the lab needs what Debian has in these packages: {', '.join(sorted(packages))}.")
        return
    say(f"Installing {', '.join(sorted(packages))}")
    with suppress(LabError):  # A third party's broken source must not stop this. The install says if it matters.
        run("apt-get", "update")
    options = ("--yes", "--no-install-recommends")
    run("env", "DEBIAN_FRONTEND=noninteractive", "apt-get", "install", *options, *sorted(packages))


def find_pulumi() -> str | None:
    folders = (os.environ.get("PATH", ""), str(Path(sys.executable).parent), str(_pulumi_home() / "bin"))
    return shutil.which("pulumi", path=os.pathsep.join(folders))


def install_pulumi() -> None:
    """Installs Pulumi from conda-forge where a conda tool is installed, and otherwise with its own installer."""
    if find_pulumi():
        return
    folder, link = _pulumi_home() / "pulumi", _pulumi_home() / "bin/pulumi"
    say(f"Installing Pulumi into {folder}")
    shutil.rmtree(folder, ignore_errors=True)
    if conda_tool():
        install_from_conda(["pulumi-core", "pulumi-sdk-python"], folder)
    else:
        try:
            run_pulumi_installer(folder)
        except OSError as error:
            raise LabError(f"{_PULUMI_INSTALLER} cannot be reached: {error}. Put `pulumi` on the PATH.") from None
    link.parent.mkdir(exist_ok=True)
    link.unlink(missing_ok=True)
    link.symlink_to("../pulumi/bin/pulumi")


def run_pulumi_installer(folder: Path, version: str = "") -> None:
    with urllib.request.urlopen(_PULUMI_INSTALLER, timeout=30) as answer:
        installer = answer.read().decode()
    pinned = ("--version", version) if version else ()
    run("sh", "-s", "--", "--install-root", folder, "--no-edit-path", *pinned, text_in=installer)


def _pulumi_home() -> Path:
    """The virtual environment, whose activation then gives the user `pulumi` too. Without one, the cache."""
    return Path(sys.prefix) if sys.prefix != sys.base_prefix else cache_folder()
