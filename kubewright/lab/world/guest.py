"""Entering a machine, and a stand-in for the guest agent of the image that has no Python to run the real one."""

import os
import signal
import subprocess
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import IO

from ..azure.hardware import Outcome, Script
from ..processes import family

_PATH = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"


def entering(leader: int) -> list[str]:
    """The prefix that runs a command as root on a machine, with nothing of the host's environment."""
    return [
        "nsenter",
        f"--target={leader}",
        "--all",
        "--",
        "env",
        "-i",
        f"PATH=/opt/bin:{_PATH}",
        "HOME=/root",
        "TERM=xterm",
    ]


class GuestAgent:
    def __init__(self, leader: int) -> None:
        self._enter = ["nsenter", f"--target={leader}", "--all", "--"]
        self._running: set[int] = set()

    def restart(self) -> None:
        """The worst of restarts: its scripts are killed with all that they started."""
        for pid in [pid for script in tuple(self._running) for pid in family(script)]:
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)

    def run(self, script: Script, on_line: Callable[[str], None]) -> Outcome:
        # As on Azure, the script is left on the disk, gets no HOME, and has its parameters as its environment.
        path, start = f"/var/lib/waagent/{script.name}/script.sh", time.monotonic()
        install = [*self._enter, "install", "-D", "--mode=500", "/dev/stdin", path]
        if subprocess.run(install, input=script.text, text=True, env={"PATH": _PATH}).returncode:
            return Outcome(1, error="The guest agent could not write the script.\n")
        with subprocess.Popen(
            [*self._enter, "timeout", "--signal=KILL", str(script.seconds), script.shell, "-c", path],
            env={**script.environment, "PATH": _PATH},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            errors="replace",
        ) as process:
            self._running.add(process.pid)
            output: list[str] = []
            error: list[str] = []
            reader = threading.Thread(target=_collect, args=(process.stderr, error, on_line))
            reader.start()
            _collect(process.stdout, output, on_line)
            reader.join()
            self._running.discard(process.pid)
        was_killed = process.returncode in (
            -signal.SIGKILL,
            -signal.SIGTERM,
            128 + signal.SIGKILL,
            128 + signal.SIGTERM,
        )
        is_lost = was_killed and time.monotonic() - start < script.seconds
        return Outcome(None if was_killed else process.returncode, "".join(output), "".join(error), is_lost)


def _collect(stream: IO[str] | None, lines: list[str], on_line: Callable[[str], None]) -> None:
    for line in stream or ():
        lines.append(line)
        on_line(line.rstrip())
