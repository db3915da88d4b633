"""The namespaces around a lab with machines.

Every process, mount, link and loop device of the lab hangs on one process, the first of its PID namespace. When that
dies the kernel frees them all, so a crash leaves only empty cgroups to remove.
"""

import os
import platform
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from pathlib import Path

from .control import Client
from .errors import LabError
from .folder import LabFolder, read_json, write_json
from .host_tools import missing_tools
from .processes import first_child, start_time
from .world import cgroups

_START_SECONDS = 300
_STOP_SECONDS = 120


def why_machines_cannot_boot() -> str | None:
    if sys.platform != "linux" or platform.machine() != "x86_64":
        return "Machines boot only on x86-64 Linux."
    if os.geteuid() != 0:
        return "Machines boot only as root."
    return None


def require_host_support() -> None:
    if missing := missing_tools():
        raise LabError(f"The lab needs {', '.join(missing)}. Run `kubewright lab setup`.")
    if not Path("/proc/sys/net/bridge").is_dir():
        raise LabError("The lab loads no kernel module itself. Run `modprobe br_netfilter`, and try again.")


class Seal:
    def __init__(self, folder: LabFolder) -> None:
        self._folder = folder
        self._record = folder.root / "seal.json"
        self._log = folder.root / "daemon.log"

    def start(self) -> None:
        if Client(self._folder).answers():
            return
        self.stop()
        unshare = ["unshare", "--pid", "--fork", "--kill-child", "--mount", "--mount-proc", "--net", "--uts", "--ipc"]
        # The shell is there to reap orphans, as a first process must.
        daemon = ["bash", "-c", '"$@" & wait $!', "kubewright-lab", sys.executable, "-m", "kubewright.lab.daemon"]
        with self._log.open("w") as log:
            process = subprocess.Popen(
                [*cgroups.delegation(self._folder), *unshare, *daemon, str(self._folder.root)],
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                cwd="/",
                env=os.environ | {"PYTHONPATH": str(Path(__file__).parents[2])},
                start_new_session=True,
            )
        write_json(self._record, {"pid": process.pid, "started": start_time(process.pid)})
        deadline = time.monotonic() + _START_SECONDS
        while not Client(self._folder).answers():
            if process.poll() is not None or time.monotonic() > deadline:
                self.stop()
                raise LabError(f"The lab did not start:\n{self._log.read_text()[-2000:]}")
            time.sleep(0.1)

    def stop(self) -> None:
        if holder := self._holder():
            # The holder ends only after its child, which ends only after every process in the namespace.
            os.kill(self._first_process() or holder, signal.SIGKILL)
        deadline = time.monotonic() + _STOP_SECONDS
        while not cgroups.remove_all(self._folder) or self._holder():
            if time.monotonic() > deadline:
                raise LabError("The lab's processes do not end. Run `kubewright lab destroy` again.")
            time.sleep(0.1)
        self._record.unlink(missing_ok=True)

    def inside(self, command: Sequence[str]) -> list[str]:
        """`command`, as run on the lab's internet."""
        first = self._first_process()
        if first is None:
            raise LabError("The lab is not running. `kubewright lab up` starts it.")
        return ["nsenter", f"--target={first}", "--mount", "--net", "--pid", f"--wd={Path.cwd()}", "--", *command]

    def _holder(self) -> int | None:
        record = read_json(self._record, None)
        # A process ID alone could be someone else's by now.
        return (
            record["pid"] if record and record["started"] and start_time(record["pid"]) == record["started"] else None
        )

    def _first_process(self) -> int | None:
        holder = self._holder()
        return first_child(holder) if holder else None
