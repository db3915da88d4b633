"""Drives a lab as a user does, through the command line."""

import json
import os
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

from kubewright.lab.azure.store import Store
from kubewright.lab.folder import LabFolder
from kubewright.lab.seal import Seal

from .models import ROOT, model

KUBEWRIGHT = Path(sys.executable).parent / "kubewright"


class LabDriver:
    def __init__(self, folder, boot=False, changes=None, project=ROOT, flags=()):
        self.flags = list(flags)
        self.project = project
        self.folder = folder / "lab"
        self.model_file = folder / "model.json"
        self.boot = boot
        self.changes = dict(changes or {})
        self.printed = []

    def command(self, *words):
        return [str(KUBEWRIGHT), "lab", *map(str, words)]

    @property
    def environment(self):
        # Only tests with machines kill the engine, and so need its state after every step.
        quick = {} if self.boot else {"PULUMI_SKIP_CHECKPOINTS": "true"}
        return os.environ | quick | {"KUBEWRIGHT_LAB": str(self.folder)}

    def run(self, *words, ok=True, stdin=""):
        """Checks the exit status, unless `ok` is None. `text` of the result is both streams."""
        result = subprocess.run(
            self.command(*words),
            cwd=self.project,
            env=self.environment,
            input=stdin,
            capture_output=True,
            text=True,
            # The real tier may first have to build its programs.
            timeout=None if self.flags else 1500,
        )
        result.text = result.stdout + result.stderr
        if ok is not None:
            assert (result.returncode == 0) == ok, f"lab {words}: status {result.returncode}\n{result.text[-6000:]}"
        assert "Traceback" not in result.text, result.text[-6000:]
        if words[0] in ("up", "preview", "pulumi", "destroy") and "--show-secrets" not in words:
            self.printed.append(result.text)
        return result

    def write_model(self, changes=None):
        """Changes add up, as edits of one file do."""
        self.changes |= changes or {}
        self.model_file.write_text(json.dumps(model(self.changes)))

    def up(self, changes=None, ok=True):
        self.write_model(changes)
        return self.run("up", "--model", self.model_file, *self.flags, *([] if self.boot else ["--no-boot"]), ok=ok)

    def up_watching(self, actions, ok=True):
        """Calls each action once, with the machine's name, at the first progress line that holds its key."""
        waiting, lines = dict(actions), []
        options = {"cwd": ROOT, "env": self.environment, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
        with subprocess.Popen(
            self.command("up", "--verbose", "--model", self.model_file), text=True, **options
        ) as process:
            for line in process.stdout:
                lines.append(line)
                for key in [key for key in waiting if key in line]:
                    waiting.pop(key)(line.split()[1])
        process.text = "".join(lines)
        self.printed.append(process.text)
        assert ok is None or (process.returncode == 0) == ok, process.text[-6000:]
        assert not waiting or not ok, f"No line had {list(waiting)}"
        return process

    def events(self):
        return [json.loads(line) for line in (self.folder / "events.jsonl").read_text().splitlines()]

    def rerun(self, *flags, ok=True):
        return self.run("pulumi", "up", "--yes", "--skip-preview", *flags, ok=ok)

    def assert_fails_every_time(self, changes, *words):
        """At first, and in a rerun with and without a refresh."""
        for attempt in (partial(self.up, changes), self.rerun, partial(self.rerun, "--refresh")):
            # Only what Pulumi itself prints, not the lab's progress lines.
            diagnostics = attempt(ok=False).text.partition("Diagnostics:")[2]
            assert all(word in diagnostics for word in words), diagnostics

    def assert_settled(self):
        self.run("preview", "--model", self.model_file, "--expect-no-changes")

    def outputs(self):
        return json.loads(self.run("pulumi", "stack", "output", "--json", "--show-secrets").stdout)

    def resources(self, kind=""):
        return [item for item in Store(LabFolder(self.folder)).as_received() if item["type"].endswith(kind)]

    def journal(self, since=0):
        return [json.loads(line) for line in self.run("journal").stdout.splitlines()][since:]

    def writes(self, since=0):
        """Each write in order of its start, as `op` and the last two names in the resource's ID."""
        entries = sorted(self.journal(since), key=lambda entry: entry["start"])
        return [f"{entry['op']} {_short(entry['id'])}" for entry in entries]

    def masters(self):
        return [name for name in self._nodes() if name.startswith("k8s-master-")]

    def agents(self):
        return [name for name in self._nodes() if not name.startswith(("k8s-master-", "jumpbox"))]

    def _nodes(self):
        return sorted(
            vm["properties"]["osProfile"]["computerName"].lower() for vm in self.resources("/virtualMachines")
        )

    def kubectl(self, *words, **options):
        return self.run("kubectl", "--request-timeout=20s", *words, **options).stdout

    def get(self, *words):
        return json.loads(self.kubectl("get", *words, "--output", "json"))

    def apply(self, *objects):
        self.kubectl(
            "apply", "--filename", "-", stdin=json.dumps({"apiVersion": "v1", "kind": "List", "items": objects})
        )

    def shell(self, node, script, **options):
        return self.run("exec", node, "bash", "-c", script, **options).stdout

    def from_internet(self, script, ok=True):
        """Runs on the lab's own internet, where `lab kubectl` does."""
        command = Seal(LabFolder(self.folder)).inside(["timeout", "5", "bash", "-c", script])
        result = subprocess.run(command, capture_output=True, text=True)
        assert (result.returncode == 0) == ok, result.stderr
        return result

    def destroy(self):
        if self.folder.exists():
            self.run("destroy")


def _short(resource_id):
    steps = resource_id.split("/")
    name = steps[-1].replace("k8s-master-57187591-", "master-")
    return f"{steps[-3].rpartition('-')[2]}/{name}" if steps[-2] == "runCommands" else name


def eventually(check, seconds=180):
    """Repeats `check` until it raises no AssertionError, and returns what it returns."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            return check()
        except AssertionError:
            if time.monotonic() > deadline:
                raise
            time.sleep(1)
