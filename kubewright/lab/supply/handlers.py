"""The handlers of VM extensions: the package that the guest agent installs, and the settings that a handler reads."""

import io
import json
import zipfile
from pathlib import Path

from ..azure.documents import Document
from ..azure.hardware import MANAGED_RUN_COMMAND, Script
from ..folder import GUEST_FILES

RUN_COMMAND_PROGRAM = "run-command-handler"
_VERBS = ("install", "uninstall", "update", "enable", "disable")


def handler_package(handler: str, run_command_program: Path | None = None) -> bytes:
    """A handler's zip file. It has the lab's stand-in, unless the real program is given and serves that handler."""
    commands = {f"{verb}Command": f"shim.sh {verb}" for verb in _VERBS}
    manifest = [{"handlerManifest": {**commands, "supportsMultipleExtensions": handler == MANAGED_RUN_COMMAND}}]
    files = {name: GUEST_FILES / "extension" / name for name in ("shim.sh", "handler.py")}
    if run_command_program and handler == MANAGED_RUN_COMMAND:
        files = {"shim.sh": GUEST_FILES / "extension/real-shim.sh", RUN_COMMAND_PROGRAM: run_command_program}
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("HandlerManifest.json", json.dumps(manifest))
        for name, path in files.items():
            archive.writestr(name, path.read_bytes())
    return buffer.getvalue()


def handler_settings(script: Script) -> tuple[Document, Document]:
    """The public and the protected settings, named as in run-command-handler-linux's handlersettings/types.go."""
    source = {"source": {"script": script.text}}
    public = {"timeoutInSeconds": script.seconds, "treatFailureAsDeploymentFailure": script.fails_deployment}
    protected = {"protectedParameters": [{"name": name, "value": value} for name, value in script.environment.items()]}
    if script.handler == MANAGED_RUN_COMMAND:
        return {**public, **source}, protected
    return {**public, "shell": script.shell}, {**protected, **source}
