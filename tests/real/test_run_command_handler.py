"""The stand-in of Run Command's handler against the real one. Each gets the same scripts, as from a guest agent."""

import io
import json
import os
import shutil
import subprocess
import zipfile
from dataclasses import replace
from pathlib import Path

import pytest
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat, pkcs12

from kubewright.lab.azure.hardware import MANAGED_RUN_COMMAND, Script
from kubewright.lab.services.goal_states import GoalState, TenantCertificate
from kubewright.lab.supply.handlers import RUN_COMMAND_PROGRAM, handler_package, handler_settings
from tests.support.lab import eventually

pytestmark = [pytest.mark.booted, pytest.mark.long, pytest.mark.real]

# The real handler writes below /var/lib/waagent and /var/log, and has no network here.
SEALED = 'mount --bind "$1" /var && cd /var/lib/waagent/handler && exec bash shim.sh "$2"'


def script(text, **changes):
    return replace(Script("step", text, "/bin/bash", {}, 60), **changes)


CASES = {
    "both streams": script("echo out; echo err >&2"),
    "a failure": script("echo why >&2; exit 7"),
    "a failure that is not the deployment's": script("exit 75", fails_deployment=False),
    "a signal": script("echo before; kill -KILL $$"),
    "a time-out": script("echo before; sleep 5", seconds=1),
    "parameters": script('echo "$a|${b-unset}|$#"', environment={"a": "$(x) 'é'\n\"", "b": ""}),
    "long streams": script("seq 5000; seq 7000 >&2"),
    "the script's file and input": script('stat --format=%a "$0"; [[ ${0%/*} == "$PWD" ]] && cat && echo ended'),
    "its own interpreter": script('#!/bin/sh\nreadlink "/proc/$$/exe"'),
    "a large script": script(f"# {'x' * 300_000}\necho read"),
    "a process that is left behind": script("sleep 5 & echo left"),
}


class Machine:
    """What the guest agent keeps on a disk for one handler."""

    def __init__(self, folder, program):
        self.var, self.handler = folder, folder / "lib/waagent/handler"
        zipfile.ZipFile(io.BytesIO(handler_package(MANAGED_RUN_COMMAND, program))).extractall(self.handler)
        for path in self.handler.iterdir():
            path.chmod(0o700)
        folders = {f"{name}Folder": name for name in ("config", "status", "log", "events")}
        for name in folders.values():
            (self.handler / name).mkdir()
        environment = {key: f"/var/lib/waagent/handler/{name}" for key, name in folders.items()}
        (self.handler / "HandlerEnvironment.json").write_text(json.dumps([{"handlerEnvironment": environment}]))
        certificate = TenantCertificate(folder / "tenant.pfx")
        key, public, _ = pkcs12.load_key_and_certificates((folder / "tenant.pfx").read_bytes(), None)
        pair = self.handler.with_name(certificate.thumbprint)
        pair.with_suffix(".crt").write_bytes(public.public_bytes(Encoding.PEM))
        pair.with_suffix(".prv").write_bytes(key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption()))
        self.goal = GoalState(folder / "goal.json", certificate)
        self.call("install", 0)

    def call(self, verb, sequence):
        path = f"{Path(shutil.which('python3')).parent}:/usr/bin:/bin"
        variables = {"PATH": path, "ConfigExtensionName": "step", "ConfigSequenceNumber": str(sequence)}
        command = ["unshare", "--net", "--mount", "bash", "-c", SEALED, "sealed", self.var, verb]
        subprocess.run(command, env=variables, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, check=True)

    def run(self, given):
        """Returns what the agent would report, and what the lab would show as progress."""
        sequence = self.goal.enable(given.handler, given.name, *handler_settings(given))
        settings = self.goal.handlers[given.handler][given.name]["settings"]
        name = f"{given.name}.{sequence}"
        (self.handler / f"config/{name}.settings").write_text(
            json.dumps({"runtimeSettings": [{"handlerSettings": settings}]})
        )
        self.call("enable", sequence)

        def has_reported():
            assert (self.handler / "runs" / name / "reported").exists()

        eventually(has_reported, 30)
        status = json.loads((self.handler / f"status/{name}.status").read_text())[0]["status"]
        view = json.loads(status["formattedMessage"]["message"])
        reported = {key: view[key] for key in ("executionState", "exitCode", "output", "error")}
        return status["status"], reported, (self.handler / "runs" / name / "stdout").read_text()


@pytest.fixture
def machines(tmp_path, cannot_run):
    """One with the real handler, and one with the stand-in."""
    program = Path(os.environ.get("KUBEWRIGHT_PROGRAMS", tmp_path), RUN_COMMAND_PROGRAM)
    if os.geteuid() or not program.is_file():
        cannot_run(f"This needs root, and {RUN_COMMAND_PROGRAM} in the folder KUBEWRIGHT_PROGRAMS.")
    return Machine(tmp_path / "real", program), Machine(tmp_path / "stand-in", None)


@pytest.mark.parametrize("case", CASES)
def test_both_report_the_same(machines, case):
    real, stand_in = (machine.run(CASES[case]) for machine in machines)
    assert stand_in == real


def test_a_sequence_number_runs_once(machines):
    count = script("echo ran >>/var/runs; wc -l </var/runs")
    for machine in machines:
        machine.run(count)
        machine.call("enable", 0)
        assert machine.run(count)[2] == "2\n"
