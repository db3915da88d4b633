"""The time and memory of every process that a piece of work starts. It needs Linux."""

import ctypes
import os
import resource
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

_PR_SET_CHILD_SUBREAPER = 36
_SAMPLE_SECONDS = 0.1


@dataclass(frozen=True)
class Cost:
    """What one run took.

    `mebibytes` is the peak of the processes' resident memory together, without the lab's stand-ins for plugins.
    """

    wall: float
    cpu: float
    mebibytes: float


def measure(work: Callable[[], object]) -> Cost:
    # Pulumi does not wait for its plugins, so only their next parent can learn what they used.
    ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    _reap()
    done, samples = threading.Event(), [0.0]

    def sample() -> None:
        while not done.wait(_SAMPLE_SECONDS):
            samples.append(sum(map(_mebibytes, _descendants(str(os.getpid())))))

    sampler = threading.Thread(target=sample, daemon=True)
    sampler.start()
    cpu, start = _cpu_seconds(), time.perf_counter()
    try:
        work()
        wall = time.perf_counter() - start
    finally:
        done.set()
        sampler.join()
    _reap()
    return Cost(wall, _cpu_seconds() - cpu, max(samples))


def _cpu_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def _reap() -> None:
    with suppress(ChildProcessError):
        while True:
            os.wait()


def _descendants(pid: str) -> Iterator[str]:
    with suppress(OSError):
        for listing in Path(f"/proc/{pid}/task").glob("*/children"):
            for child in listing.read_text().split():
                yield child
                yield from _descendants(child)


def _mebibytes(pid: str) -> float:
    with suppress(OSError):
        if b"kubewright.lab.plugins" not in Path(f"/proc/{pid}/cmdline").read_bytes():
            return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * resource.getpagesize() / 2**20
    return 0
