"""Disks: sparse files behind loop devices."""

import errno
import os
import threading
from pathlib import Path

from ..commands import run
from .namespaces import short_name

_GIB = 2**30


def is_mounted(device: str) -> bool:
    """Whether any machine has mounted it, in which case the kernel refuses to open it exclusively."""
    try:
        os.close(os.open(device, os.O_RDONLY | os.O_EXCL))
    except OSError as error:
        if error.errno == errno.EBUSY:
            return True
        raise
    return False


class Disks:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._lock = threading.Lock()
        self._devices: dict[str, tuple[str, int]] = {}
        folder.mkdir(exist_ok=True)

    def exists(self, resource_id: str) -> bool:
        return self._file(resource_id).exists()

    def device(self, resource_id: str, size_gb: int) -> str:
        """The loop device of a disk.

        A disk keeps one device while the lab runs, so that it can never be mounted twice as two file systems.
        """
        file = self._file(resource_id)
        with self._lock:
            file.touch()
            os.truncate(file, max(size_gb * _GIB, file.stat().st_size))
            if file.name in self._devices:
                run("losetup", "--set-capacity", self._devices[file.name][0])
            else:
                device = run("losetup", "--find", "--show", file).strip()
                self._devices[file.name] = device, os.open(device, os.O_RDONLY)
                # While it is open this only marks it, and the kernel frees it when the lab ends, however that happens.
                run("losetup", "--detach", device)
            return self._devices[file.name][0]

    def discard(self, resource_id: str) -> None:
        file = self._file(resource_id)
        with self._lock:
            if held := self._devices.pop(file.name, None):
                os.close(held[1])
            file.unlink(missing_ok=True)

    def _file(self, resource_id: str) -> Path:
        return self._folder / f"{short_name(resource_id)}.img"
