"""Clients that work on the lab's internet while a test changes the cluster."""

import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from kubewright.lab.folder import LabFolder
from kubewright.lab.seal import Seal


@contextmanager
def running_client(lab, script, name, *arguments):
    """Runs a script of this folder, which ends once the file in its last argument exists.

    Yields a list that afterwards has the lines that it printed.
    """
    log, stop, lines = lab.folder.parent / f"{name}.log", lab.folder.parent / f"{name}.stop", []
    stop.unlink(missing_ok=True)
    command = Seal(LabFolder(lab.folder)).inside([sys.executable, Path(__file__).with_name(script), *arguments, stop])
    with log.open("w") as output, subprocess.Popen(command, stdout=output) as client:
        try:
            yield lines
        finally:
            stop.touch()
    assert client.returncode == 0
    lines += log.read_text().splitlines()
