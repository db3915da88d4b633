"""The guest agent: runs a Run Command or an extension inside a machine."""

import subprocess
import threading
from collections.abc import Callable
from typing import IO

from ..azure.hardware import Outcome, Script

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


def run_in_machine(leader: int, script: Script, on_line: Callable[[str], None]) -> Outcome:
    # As on Azure, the script is left on the disk, gets no HOME, and has its parameters as its environment.
    enter, path = ["nsenter", f"--target={leader}", "--all", "--"], f"/var/lib/waagent/{script.name}/script.sh"
    install = [*enter, "install", "-D", "--mode=500", "/dev/stdin", path]
    if subprocess.run(install, input=script.text, text=True, env={"PATH": _PATH}).returncode:
        return Outcome(1, error="The guest agent could not write the script.\n")
    command = [*enter, "timeout", "--signal=KILL", str(script.seconds), script.shell, "-c", path]
    with subprocess.Popen(
        command,
        env={**script.environment, "PATH": _PATH},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        errors="replace",
    ) as process:
        output: list[str] = []
        error: list[str] = []

        def collect(stream: IO[str] | None, lines: list[str]) -> None:
            for line in stream or ():
                lines.append(line)
                on_line(line.rstrip())

        reader = threading.Thread(target=collect, args=(process.stderr, error))
        reader.start()
        collect(process.stdout, output)
        reader.join()
    return Outcome(None if process.returncode < 0 else process.returncode, "".join(output), "".join(error))
