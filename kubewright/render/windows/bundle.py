"""What a Windows machine receives: one PowerShell script without secrets, and one argument that has them all."""

import json
from collections.abc import Mapping
from subprocess import list2cmdline

from kubewright.plan.machines.types import Hook
from kubewright.plan.types import Plan, Pool

from ..assets import script
from ..bundles import Bundle
from ..delivery import MOST_CUSTOM_DATA_BYTES, SECRETS_PARAMETER, encoded
from .node import CREDENTIAL_PROVIDER, total_seconds, windows_document

# What cmd.exe takes, less the little that Azure puts around a command.
_LONGEST_COMMAND = 8000
_LIBRARIES = ("steps", "files", "download", "host", "hooks", "kube", "network")
_SCRIPTS = ("main", "actions/join", "actions/start", *(f"lib/{name}" for name in _LIBRARIES))
_OFFLINE_CA = "issued-by-pulumi\n"


def windows_bundle(plan: Plan, pool: Pool, ca: str) -> Bundle:
    """All of it is ASCII, since Windows PowerShell reads a script in the machine's code page."""
    document = json.dumps(windows_document(plan, pool, ca), indent=1) + "\n"
    names = [f"{name}.ps1" for name in _SCRIPTS]
    names += ["credentials/registry.ps1", f"credentials/{CREDENTIAL_PROVIDER}"] if plan.identity.registry else []
    scripts = {name: script(name, "windows") for name in names}
    return Bundle("join", {"node.json": document, **scripts}, total_seconds(plan))


def windows_script(bundle: Bundle) -> str:
    """A bundle as one PowerShell script. Nothing is expanded in these here-strings, and no line of JSON can end one."""
    files = (f"Write-BundleFile '{path}' @'\n{text}'@\n" for path, text in bundle.files.items())
    return "\n".join([script("launcher.ps1", "windows"), *files, f"Invoke-Bundle {bundle.action}\n"])


def windows_secrets(pool: Pool, token_secret: str) -> dict[str, object]:
    return {"token": f"{pool.token_id}.{token_secret}", "hooks": [_hook(hook) for hook in pool.machine.hooks]}


def as_argument(secrets: Mapping[str, object]) -> str:
    """A step's secrets in base64, which no shell on the way can misread."""
    return encoded(json.dumps(secrets, separators=(",", ":")))


def extension_command(secrets: Mapping[str, object]) -> str:
    """The command of a Windows scale set's extension.

    For protected settings. Windows saves custom data and never runs it, and PowerShell runs only a .ps1.
    """
    folder = r"%SystemDrive%\AzureData"
    return (
        rf"copy /b /y {folder}\CustomData.bin {folder}\join.ps1 && powershell.exe -NoProfile -NonInteractive "
        rf"-ExecutionPolicy Bypass -File {folder}\join.ps1 -{SECRETS_PARAMETER} {as_argument(secrets)}"
    )


def windows_files(plan: Plan, pool: Pool) -> dict[str, str]:
    """A Windows pool's files, decoded and without secrets, for `kubewright render`."""
    return {f"join/{path}": text for path, text in windows_bundle(plan, pool, _OFFLINE_CA).files.items()}


def windows_payloads(plan: Plan, pool: Pool) -> list[tuple[str, str, int]]:
    """What Azure limits in size: each with its name, its text and the limit in bytes."""
    # Certificates and a token of about their real size.
    setup, secrets = windows_script(windows_bundle(plan, pool, "x" * 4096)), windows_secrets(pool, "x" * 16)
    return [
        ("The setup script", setup, MOST_CUSTOM_DATA_BYTES),
        ("The command with your scripts' content and parameters", extension_command(secrets), _LONGEST_COMMAND),
    ]


def _hook(hook: Hook) -> dict[str, str]:
    return {
        "name": hook.name,
        "stage": hook.stage,
        # With a byte-order mark, Windows PowerShell reads it as UTF-8.
        "content": hook.content and "\ufeff" + hook.content,
        "url": hook.url,
        "query": hook.query and "?" + hook.query.replace('"', "%22"),
        "sha256": hook.sha256,
        "arguments": list2cmdline(hook.arguments),
    }
