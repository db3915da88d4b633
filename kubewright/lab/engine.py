"""The real Pulumi engine, with a home, a backend and plugins that are all the lab's own."""

import json
import os
import re
import secrets
import shlex
import shutil
import subprocess
import sys
from collections.abc import Mapping, Sequence
from importlib import metadata
from pathlib import Path
from typing import Any

import yaml

from .errors import LabError
from .folder import LabFolder, read_json
from .host_tools import find_pulumi
from .progress import say
from .services.deployer import deployer_proxy

STACK = "lab"
_PLUGINS = ("azure-native", "tls", "random")
# Credentials, other backends, and proxies that would take the engine's own loopback calls.
_FOREIGN_VARIABLES = ("ARM_", "AZURE_", "PULUMI_", "OTEL_", "HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY", "GRPC_PROXY")
# State is then written once, at the end. That saves a quarter of an update's time, and a killed engine loses all of it.
_SKIP_CHECKPOINTS = "PULUMI_SKIP_CHECKPOINTS"
# The headings at the end of Pulumi's output, and whether brief output has them.
_SECTIONS = {"Diagnostics:": True, "Outputs:": False, "Resources:": True}


class Engine:
    def __init__(self, folder: LabFolder) -> None:
        self._folder = folder
        self._home = folder.root / "pulumi"
        self._project = folder.root / "project"
        self._backend = folder.root / "backend"
        self.skips_checkpoints = os.environ.get(_SKIP_CHECKPOINTS) == "true"
        self._stack_file = self._project / f"Pulumi.{STACK}.yaml"

    def configure(self, program: Path, config: Mapping[str, Any]) -> None:
        """The lab's project only points at the program, so that none of the user's files is touched."""
        for folder in (self._home, self._project, self._backend):
            folder.mkdir(exist_ok=True)
        self._install_plugins()
        options = {"virtualenv": sys.prefix} if sys.prefix != sys.base_prefix else {}
        project = {"name": "kubewright", "runtime": {"name": "python", "options": options}, "main": str(program)}
        _write_yaml(self._project / "Pulumi.yaml", project)
        if not self._stack_file.exists():
            (self._home / "passphrase").write_text(secrets.token_urlsafe())
            self.output("stack", "init", STACK)
        _write_yaml(self._stack_file, yaml.safe_load(self._stack_file.read_text()) | {"config": dict(config)})

    def config(self) -> dict[str, Any]:
        listed = json.loads(self.output("config", "--json", "--show-secrets"))
        return {key: entry.get("objectValue", entry.get("value")) for key, entry in listed.items()}

    def read_config(self) -> bytes | None:
        return self._stack_file.read_bytes() if self._stack_file.exists() else None

    def restore_config(self, saved: bytes) -> None:
        self._stack_file.write_bytes(saved)

    def forget_locks(self) -> None:
        """An engine that was killed leaves its lock behind."""
        shutil.rmtree(self._backend / ".pulumi" / "locks", ignore_errors=True)

    def unprotect(self) -> None:
        """Lifts the stack's deletion protection.

        Deletion protection is for the real cluster. Reading the state first saves a command where there is none.
        """
        states = self._backend.glob(f".pulumi/stacks/*/{STACK}.json")
        if any(re.search(rb'"protect": *true', state.read_bytes()) for state in states):
            self.output("state", "unprotect", "--all", "--yes")

    def run(self, *arguments: str, as_progress: bool = False, brief: bool = False) -> int:
        """Runs Pulumi, and returns its exit status.

        `as_progress` sends the output to standard error in whole lines, to mix with the machines' progress.

        With `brief` that is only Pulumi's diagnostics and its count of changes.
        """
        section = ""
        command, stdout = self._command(arguments), subprocess.PIPE if as_progress else None
        with (
            deployer_proxy(self._folder) as proxy,
            subprocess.Popen(command, cwd=self._project, env=self._environment() | proxy, stdout=stdout) as process,
        ):
            while True:
                try:
                    for line in (raw.decode(errors="replace").rstrip() for raw in process.stdout or ()):
                        section = line if line in _SECTIONS else section
                        # A line that starts with @ is a row of dots, which only says that time passes.
                        if not line.startswith("@ ") and (not brief or _SECTIONS.get(section)):
                            say(line)
                    return process.wait()
                except KeyboardInterrupt:
                    continue  # The engine got it too, and needs the lab while it winds down.

    def captured(self, *arguments: str) -> subprocess.CompletedProcess[str]:
        """Runs a command that runs the program, and keeps its output."""
        with deployer_proxy(self._folder) as proxy:
            command, environment = self._command(arguments), self._environment() | proxy
            return subprocess.run(command, cwd=self._project, env=environment, capture_output=True, text=True)

    def check_preview(self) -> None:
        result = self.captured("preview")
        if result.returncode:
            diagnostics = "".join(result.stdout.partition("Diagnostics:")[1:])
            raise LabError(f"The preview failed, so nothing was downloaded.\n{diagnostics}{result.stderr}".rstrip())

    def output(self, *arguments: str) -> str:
        command = self._command(arguments)
        result = subprocess.run(command, cwd=self._project, env=self._environment(), capture_output=True, text=True)
        if result.returncode:
            raise LabError(f"`pulumi {shlex.join(arguments)}` failed: {result.stderr.strip()}")
        return result.stdout

    def program(self) -> str:
        """The real tier's engine, or else the installed one."""
        pulumi = read_json(self._folder.settings, {}).get("engine") or find_pulumi()
        if not pulumi:
            raise LabError("The lab needs `pulumi`. Run `kubewright lab setup`.")
        return str(pulumi)

    def _command(self, arguments: Sequence[str]) -> list[str]:
        return [self.program(), "--non-interactive", *arguments]

    def _environment(self) -> dict[str, str]:
        kept = {name: value for name, value in os.environ.items() if not name.upper().startswith(_FOREIGN_VARIABLES)}
        return kept | {
            "PULUMI_HOME": str(self._home),
            "PULUMI_BACKEND_URL": self._backend.as_uri(),
            "PULUMI_CONFIG_PASSPHRASE_FILE": str(self._home / "passphrase"),
            "PULUMI_SKIP_UPDATE_CHECK": "true",
            "PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION": "true",
            # Otherwise a real plugin on PATH would win over the stand-in.
            "PULUMI_IGNORE_AMBIENT_PLUGINS": "true",
            _SKIP_CHECKPOINTS: str(self.skips_checkpoints).lower(),
            "PULUMI_PYTHON_CMD": sys.executable,
        }

    def _install_plugins(self) -> None:
        for name in _PLUGINS:
            version = metadata.version(f"pulumi-{name}")
            path = self._home / "plugins" / f"resource-{name}-v{version}" / f"pulumi-resource-{name}"
            path.parent.mkdir(parents=True, exist_ok=True)
            command = [sys.executable, "-m", "kubewright.lab.plugins", name, version, str(self._folder.root)]
            search_path = shlex.quote(str(Path(__file__).parents[2]))
            path.write_text(f"#!/bin/sh\nPYTHONPATH={search_path} exec {shlex.join(command)}\n")
            path.chmod(0o700)


def _write_yaml(path: Path, value: object) -> None:
    path.write_text(yaml.safe_dump(value, sort_keys=False), encoding="utf-8")
