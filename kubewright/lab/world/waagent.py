"""Azure's side of the real guest agent: it sets a goal state, and waits for the agent's report."""

import fcntl
import json
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from ..azure.hardware import Outcome, Script
from ..commands import run
from ..services.goal_states import GoalState, extension_key
from ..services.wire_server import HANDLER_VERSION
from ..supply.handlers import handler_settings
from .guest import entering

# How long an agent may take to start a script, and to report its end. Azure itself would wait 90 minutes.
_PATIENCE_SECONDS = 180


class Waagent:
    """The agent of one running machine. `is_running` says whether that machine still does."""

    def __init__(self, leader: int, goal_state: GoalState, is_running: Callable[[], bool]) -> None:
        self._leader = leader
        self._goal_state = goal_state
        self._is_running = is_running

    def restart(self) -> None:
        """Restarts the guest agent. On Debian its handlers share its cgroup, so this kills their scripts too."""
        run(*entering(self._leader), "systemctl", "restart", "walinuxagent")

    def run(self, script: Script, on_line: Callable[[str], None]) -> Outcome:
        sequence = self._goal_state.enable(script.handler, script.name, *handler_settings(script))
        name = f"{extension_key(script.handler, script.name)}.{sequence}".lstrip(".")
        handler = Path(f"/proc/{self._leader}/root/var/lib/waagent/{script.handler}-{HANDLER_VERSION}")
        watched, deadline = _WatchedRun(handler / "runs" / name), time.monotonic() + _PATIENCE_SECONDS
        while self._is_running() and time.monotonic() < deadline:
            status = self._goal_state.status_of(script.handler, script.name, sequence)
            for line in watched.new_lines():
                on_line(line)
            if status and status["status"] != "transitioning":
                return _outcome(status["formattedMessage"]["message"])
            if watched.is_alive():
                deadline = time.monotonic() + _PATIENCE_SECONDS
            elif watched.was_cut_short():
                break
            time.sleep(0.1)
        return Outcome(None, is_lost=True)


class _WatchedRun:
    """A look into the handler's folder, which Azure cannot take. It gives progress, and spares a wait in vain."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._offsets = {"stdout": 0, "stderr": 0}

    def new_lines(self) -> list[str]:
        lines: list[str] = []
        for name, offset in self._offsets.items():
            with suppress(OSError), (self._folder / name).open("rb") as file:
                file.seek(offset)
                text = b"".join(file.read().rpartition(b"\n")[:2])
                self._offsets[name] += len(text)
                lines += text.decode(errors="replace").splitlines()
        return lines

    def is_alive(self) -> bool:
        try:
            with (self._folder / "lock").open() as lock:
                fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except OSError as error:
            return isinstance(error, BlockingIOError)
        return False

    def was_cut_short(self) -> bool:
        with suppress(OSError):
            has_started = (self._folder / "started").exists()
            return has_started and not self.is_alive() and not (self._folder / "reported").exists()
        return False


def _outcome(message: str) -> Outcome:
    try:
        view = json.loads(message)
    except ValueError:  # The agent's own words, when it could not start the handler.
        return Outcome(1, error=f"{message}\n")
    return Outcome(None if view["exitCode"] == -1 else view["exitCode"], view["output"], view["error"])
