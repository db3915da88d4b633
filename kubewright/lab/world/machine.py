"""One machine: a container with its own systemd, network namespace and disks."""

import os
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from pathlib import Path

from ..azure.compute.images import os_disk_size
from ..azure.errors import AzureError
from ..azure.network.topology import Port
from ..commands import run
from ..faults import Faults
from ..processes import first_child
from ..services.wire_server import WireServer
from ..supply.flatcar import ensure_flatcar
from .cgroups import LabCgroups
from .disks import Disks, is_mounted
from .fabric import Fabric
from .guest import GuestAgent, entering
from .namespaces import ip, short_name
from .provisioning import PROVISIONED, is_flatcar, provision
from .waagent import Waagent

_BOOT_SECONDS = 240
_REBOOT_STATUS = 133
_LUN_LINK = "/dev/disk/azure/scsi1/lun"


@dataclass(frozen=True)
class Site:
    """What all of a lab's machines share."""

    image: Path
    logs: Path
    disks: Disks
    cgroups: LabCgroups
    faults: Faults
    wire_server: WireServer | None = None


class Machine:
    """A booted VM. It exists only while it runs. `data_disks` maps a LUN to its device on the host."""

    def __init__(
        self, site: Site, fabric: Fabric, port: Port, data_disks: Mapping[int, str], on_reboot: Callable[[], None]
    ) -> None:
        self._site = site
        self._id = port.machine["id"]
        self._name = f"m{short_name(self._id)}"
        self._data_disks = dict(data_disks)
        self._console = site.logs / f"{port.machine['name']}.log"
        self._sign_of_life = "dbus/system_bus_socket" if is_flatcar(port.machine) else "cloud-init/.instance-id"
        self._goal_state = (
            site.wire_server.goal_state(port.machine) if site.wire_server and not is_flatcar(port.machine) else None
        )
        with ExitStack() as stack:
            self._undo = stack
            folder = self._mount_root(port)
            ip([f"netns add {self._name}"])
            stack.callback(ip, [f"netns delete {self._name}"])
            stack.callback(fabric.detach, port)
            fabric.attach(port, self._name)
            stack.callback(self._remove_cgroups)
            self._process = self._spawn(folder, data_disks)
            stack.callback(self._power_off)
            self.leader = self._wait_for_provisioning()
            self.agent = (
                Waagent(self.leader, self._goal_state, lambda: self._process.returncode is None)
                if self._goal_state
                else GuestAgent(self.leader)
            )
            self._undo = stack.pop_all()
        threading.Thread(target=self._watch, args=(on_reboot,), daemon=True).start()

    def _watch(self, on_reboot: Callable[[], None]) -> None:
        if self._process.wait() == _REBOOT_STATUS:
            on_reboot()

    def replug(self, data_disks: Mapping[int, str]) -> bool:
        """Attaches and detaches disks while the machine runs. It refuses to detach one that is mounted."""
        gone, added = self._data_disks.items() - data_disks.items(), data_disks.items() - self._data_disks.items()
        if any(is_mounted(device) for _, device in gone):
            return False
        commands = [
            # One that was there at boot is a mount.
            f"umount --quiet /dev/{_device_name(lun)}; rm {_LUN_LINK}{lun} /dev/{_device_name(lun)}"
            for lun, _ in gone
        ]
        for lun, device in added:
            number, name = Path(device).stat().st_rdev, _device_name(lun)
            commands += [
                f"mknod /dev/{name} b {os.major(number)} {os.minor(number)}",
                f"ln -sf ../../../{name} {_LUN_LINK}{lun}",
            ]
        run(*entering(self.leader), "sh", "-c", "\n".join(commands))
        self._data_disks = dict(data_disks)
        return True

    def stop(self) -> None:
        """Stops the machine at once, like pulling its plug."""
        self._undo.close()

    def _mount_root(self, port: Port) -> Path:
        """The OS disk holds the machine's changes to the shared image."""
        folder, is_new = Path("/run/machines", self._name), not self._site.disks.exists(self._id)
        device = self._site.disks.device(self._id, os_disk_size(port.machine["properties"]))
        if is_new:
            run("mkfs.ext4", "-q", "-O", "^has_journal", "-E", "nodiscard", device)
        self._mount(folder / "disk", "-o", "noinit_itable,nobarrier", device)
        for name in ("upper", "work", "containerd", "kubelet"):
            (folder / "disk" / name).mkdir(exist_ok=True)
        layers = f"lowerdir={folder}/image,upperdir={folder}/disk/upper,workdir={folder}/disk/work"
        self._mount(
            folder / "image", "--bind", "-o", "ro", ensure_flatcar() if is_flatcar(port.machine) else self._site.image
        )
        self._mount(folder / "root", "--types", "overlay", "-o", layers, "overlay")
        if not (folder / "root" / PROVISIONED).exists():
            provision(folder / "root", port, self._site.faults.delay("slow-cloud-init"))
        return folder

    def _mount(self, target: Path, *arguments: str | Path) -> None:
        target.mkdir(parents=True)
        self._undo.callback(target.rmdir)
        run("mount", *arguments, target)
        self._undo.callback(run, "umount", "--lazy", target)

    def _spawn(self, folder: Path, data_disks: Mapping[int, str]) -> subprocess.Popen[bytes]:
        names = {lun: _device_name(lun) for lun in data_disks}
        nspawn = [
            *("systemd-nspawn", "--quiet", "--register=no", "--keep-unit", "--link-journal=no", "--console=read-only"),
            *("--resolv-conf=off", "--timezone=off", f"--machine={self._name}", f"--directory={folder}/root"),
            *("--capability=all", "--drop-capability=CAP_SYS_MODULE,CAP_SYS_TIME"),
            f"--network-namespace-path=/run/netns/{self._name}",
            # An overlay cannot hold the upper layer of another.
            *(f"--bind={folder}/disk/{name}:/var/lib/{name}" for name in ("containerd", "kubelet")),
            *(f"--bind={device}:/dev/{names[lun]}" for lun, device in data_disks.items()),
            *(
                "/bin/bash",
                "/usr/lib/kubewright-lab/init.sh",
                str(self._site.faults.delay("late-disk") if names else 0),
            ),
            *(f"{lun}:{name}" for lun, name in names.items()),
        ]
        enter = 'while [ "$1" != -- ]; do echo 0 >"$1" || exit; shift; done; shift; exec "$@"'
        environment = {"PATH": os.environ["PATH"], "SYSTEMD_SECCOMP": "0", "SYSTEMD_NSPAWN_API_VFS_WRITABLE": "network"}
        command = ["sh", "-c", enter, "sh", *map(str, self._site.cgroups.create(self._name)), "--", *nspawn]
        with self._console.open("a") as console:
            return subprocess.Popen(command, env=environment, stdin=subprocess.DEVNULL, stdout=console, stderr=console)

    def _wait_for_provisioning(self) -> int:
        """Like Azure, this waits for the report that the machine is ready, and not for cloud-init to finish."""
        deadline = time.monotonic() + _BOOT_SECONDS
        while self._process.poll() is None and time.monotonic() < deadline:
            leader, is_ready = first_child(self._process.pid), not self._goal_state or self._goal_state.is_provisioned
            with suppress(OSError):
                if is_ready and leader and Path(f"/proc/{leader}/root/run/{self._sign_of_life}").exists():
                    return leader
            time.sleep(0.2)
        console = self._console.read_text(errors="replace")[-1500:]
        raise AzureError(200, "OSProvisioningTimedOut", f"The machine did not boot. Its console ends:\n{console}")

    def _power_off(self) -> None:
        if self._process.poll() is None:
            with suppress(ProcessLookupError):
                os.kill(first_child(self._process.pid) or self._process.pid, signal.SIGKILL)
        while self._process.poll() is None:
            self._site.cgroups.remove(self._name)  # This thaws whatever is frozen.
            time.sleep(0.1)

    def _remove_cgroups(self) -> None:
        deadline = time.monotonic() + 10
        while not self._site.cgroups.remove(self._name) and time.monotonic() < deadline:
            time.sleep(0.1)


def _device_name(lun: int) -> str:
    """Device names are not in the order of the LUNs, as they need not be on Azure."""
    return f"sd{('', 'a', 'b')[lun // 26]}{chr(ord('z') - lun % 26)}"
