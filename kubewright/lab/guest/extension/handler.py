"""Usage: handler.py RUN. The lab's stand-in for the Run Command and Custom Script handlers. It runs one script.

Written from Azure/run-command-handler-linux (internal/exec/exec.go, internal/types/instanceview.go) and
Azure/custom-script-extension-linux (main/cmds.go). All three extensions report in the form of the first.
"""

import base64
import json
import os
import subprocess
import sys
from pathlib import Path
from typing import Any

_REPORTED_BYTES = 4096


def read_settings(run: str) -> dict[str, Any]:
    """The public settings together with the protected ones, whose key the guest agent has left beside its handlers."""
    given = json.loads(Path(f"config/{run}.settings").read_bytes())["runtimeSettings"][0]["handlerSettings"]
    pair = f"../{given['protectedSettingsCertThumbprint']}"
    command = ["openssl", "smime", "-inform", "DER", "-decrypt", "-recip", f"{pair}.crt", "-inkey", f"{pair}.prv"]
    protected = subprocess.check_output(command, input=base64.b64decode(given["protectedSettings"]))
    return dict(given["publicSettings"] | json.loads(protected))


def execute(folder: Path, settings: dict[str, Any]) -> dict[str, Any]:
    """Runs an extension's script.

    The script stays on the disk, has its parameters in its environment, and is itself killed at its time-out.
    """
    script = folder / "script.sh"
    script.write_text(settings["source"]["script"], encoding="utf-8")
    script.chmod(0o500)
    parameters = {each["name"]: each["value"] for each in settings["protectedParameters"] if each["value"]}
    with (folder / "stdout").open("wb") as output, (folder / "stderr").open("wb") as error:
        try:
            code = subprocess.call(
                [settings.get("shell", "/bin/bash"), "-c", str(script)],
                cwd=folder,
                env=os.environ | parameters,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=error,
                timeout=settings["timeoutInSeconds"],
            )
        except subprocess.TimeoutExpired:
            code = -1
    tails = {
        key: (folder / name).read_bytes()[-_REPORTED_BYTES:].decode(errors="replace")
        for key, name in (("output", "stdout"), ("error", "stderr"))
    }
    # Go gives -1 for any signal.
    return {"executionState": "Failed" if code else "Succeeded", "exitCode": max(code, -1), **tails}


def report(run: str, status: str, view: dict[str, Any]) -> None:
    message = {"lang": "en", "message": json.dumps(view)}
    draft = Path(f"status/{run}.draft")
    draft.write_text(json.dumps([{"status": {"operation": "Enable", "status": status, "formattedMessage": message}}]))
    draft.replace(f"status/{run}.status")


def main(run: str) -> None:
    folder = Path("runs", run).resolve()
    report(run, "transitioning", {"executionState": "Running"})
    try:
        settings = read_settings(run)
        view = execute(folder, settings)
        is_error = view["executionState"] == "Failed" and settings["treatFailureAsDeploymentFailure"]
    except (OSError, subprocess.CalledProcessError) as error:
        view = {"executionState": "Failed", "exitCode": -1, "output": "", "error": f"The handler failed: {error}\n"}
        is_error = True
    report(run, "error" if is_error else "success", view)
    (folder / "reported").touch()


if __name__ == "__main__":
    main(sys.argv[1])
