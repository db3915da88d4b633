"""A pretend Windows machine: a folder for its system drive, PowerShell 7, and the commands in stubs/."""

import base64
import hashlib
import io
import json
import os
import shutil
import subprocess
import tarfile
from functools import cache
from pathlib import Path

from kubewright.lab.supply.cache import built
from kubewright.lab.supply.programs import install_from_conda
from kubewright.render.delivery import SECRETS_PARAMETER
from kubewright.render.windows.bundle import (
    as_argument,
    extension_command,
    windows_bundle,
    windows_script,
    windows_secrets,
)
from tests.windows.models import windows_plan

TOKEN_SECRET = "0123456789abcdef"
CA = "-----BEGIN CERTIFICATE-----\nAAAA\n-----END CERTIFICATE-----\n"
VM_ID = "11111111-2222-3333-4444-555555555555"
NAME, ADDRESS = "win12345600000A", "10.248.0.9"
SWITCHED_OFF = 99
_ARCHIVES = {
    "containerd": ("bin/containerd.exe", "bin/ctr.exe"),
    "cniPlugins": ("./win-bridge.exe", "./host-local.exe"),
}
# conda-forge's build is taken without ICU.
_SETTINGS = {
    "DOTNET_SYSTEM_GLOBALIZATION_INVARIANT": "1",
    "DOTNET_TieredPGO": "0",
    "POWERSHELL_TELEMETRY_OPTOUT": "1",
    "POWERSHELL_UPDATECHECK": "Off",
}


@cache
def pwsh():
    """Raises LabError if there is neither PowerShell nor a conda tool to get it with."""
    if installed := shutil.which("pwsh"):
        return Path(installed)
    folder = built(
        "powershell", "Fetching PowerShell", lambda draft: install_from_conda(["powershell"], draft / "conda")
    )
    return next(path for path in folder.rglob("pwsh") if path.with_suffix(".dll").exists())


def run_pwsh(*arguments, home, **variables):
    environment = {"PATH": os.environ["PATH"], "HOME": str(home), **_SETTINGS, **variables}
    return subprocess.run([pwsh(), *arguments], env=environment, capture_output=True, text=True, timeout=60)


class WindowsMachine:
    """`state` is what stubs/Windows/Windows.psm1 knows of the machine, and of the web and the cluster around it."""

    def __init__(self, folder, changes=None, **state):
        self.folder, self.drive = folder, folder / "C"
        self.plan = windows_plan(changes)
        (self.pool,) = self.plan.pools
        self.bundle = windows_bundle(self.plan, self.pool, CA)
        self.secrets = windows_secrets(self.pool, TOKEN_SECRET)
        self.downloads = {download.name: download for download in self.pool.machine.downloads}
        self.write("Windows/System32/drivers/etc/hosts", "# The image's own\r\n")
        # The launcher finds the stubs by itself. A library puts them before the commands that PowerShell 7 also has.
        self.write("k/kubewright/lib/0-stubs.ps1", "Import-Module Windows -WarningAction Ignore\n")
        (folder / "bin").mkdir()
        (folder / "bin/powershell.exe").symlink_to(pwsh())
        interface = {"ipv4": {"ipAddress": [{"privateIpAddress": ADDRESS}]}}
        is_azure = self.plan.pod_network.plugin == "azure"
        self.state = {
            "clock": 0,
            "rounds": 1,
            "lifted": False,
            "build": "20348",
            "feature": "Available",
            "partition": 30 * 2**30,
            "services": {"hns": {"Name": "hns", "Status": "Stopped"}},
            "addresses": [ADDRESS],
            "hns": {"networks": [], "endpoints": [], "policylists": []},
            "metadata": {
                "compute": {"vmId": VM_ID, "osProfile": {"computerName": NAME}},
                "network": {"interface": [interface]},
            },
            "podRange": "" if is_azure else "10.244.7.0/24",
            "podFiles": ["k/cni/bin/azure-vnet.exe", "k/cni/bin/azure-vnet-ipam.exe"] if is_azure else [],
            **{key: [] for key in ("forwarding", "images", "reportsSeen")},
            **{key: {} for key in ("faults", "reports", "web")},
            **state,
        }
        for download in self.downloads.values():
            content, name = _content(download.name), download.url.rpartition("/")[2]
            digest = hashlib.sha256(content).hexdigest()
            self.serve(download.url, content)
            listing = f"{'0' * 64}  other\n{digest}  {name}\n" if download.name in _ARCHIVES else digest
            self.serve(download.checksums, listing.encode())

    def serve(self, url, content):
        self.state["web"][url] = base64.b64encode(content).decode()

    def write(self, path, text):
        (self.drive / path).parent.mkdir(parents=True, exist_ok=True)
        (self.drive / path).write_bytes(text.encode())

    def read(self, path):
        return (self.drive / path).read_bytes().decode()

    def run_extension(self):
        """Does with the extension's command what cmd.exe would."""
        self.write("AzureData/CustomData.bin", windows_script(self.bundle))
        command = extension_command(self.secrets).replace("\\", "/").replace("%SystemDrive%", str(self.drive))
        copy, powershell = (part.split() for part in command.split(" && "))
        assert copy[:3] == ["copy", "/b", "/y"]
        shutil.copy(*copy[3:])
        return self.run(powershell)

    def run_command(self):
        self.write("Packages/script.ps1", windows_script(self.bundle))
        parameters = [
            "-KUBEWRIGHT_ATTEMPT",
            "0",
            "-KUBEWRIGHT_FINGERPRINT",
            "ab",
            f"-{SECRETS_PARAMETER}",
            as_argument(self.secrets),
        ]
        return self.run(["powershell.exe", "-File", self.drive / "Packages/script.ps1", *parameters])

    def boot(self):
        """A restart, and the task that runs at its end."""
        self.state |= {"feature": self.state["feature"].replace("InstallPending", "Installed"), "addresses": [ADDRESS]}
        for service in self.state["services"].values():
            service["Status"] = "Stopped"
        return self.run(self.state["task"]["command"].split())

    def calls(self, name):
        """The arguments of each call in the last run."""
        lines = map(json.loads, (self.folder / "calls.jsonl").read_text().splitlines())
        return [line[1:] for line in lines if line[0] == name]

    def run(self, words):
        assert words[0] == "powershell.exe"
        (self.folder / "machine.json").write_text(json.dumps(self.state))
        (self.folder / "calls.jsonl").write_text("")
        result = run_pwsh(
            *words[1:],
            home=self.folder,
            PATH=f"{self.folder / 'bin'}:{os.environ['PATH']}",
            PSModulePath=str(Path(__file__).parent / "stubs"),
            SystemDrive=str(self.drive),
            COMPUTERNAME=NAME.upper(),
        )
        self.state = json.loads((self.folder / "machine.json").read_text())
        logs = "".join(path.read_text() for path in self.drive.glob("var/log/kubewright/*"))
        assert TOKEN_SECRET not in result.stdout + result.stderr + logs + json.dumps(self.state["reportsSeen"])
        return result


def _content(name):
    if name not in _ARCHIVES:
        return name.encode()
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for member in _ARCHIVES[name]:
            archive.addfile(tarfile.TarInfo(member))
    return buffer.getvalue()
