"""The one document that drives a Windows machine's scripts. Paths in it start at the system drive, which is C."""

import json
import re
from dataclasses import asdict
from subprocess import list2cmdline

from kubewright.plan.software import as_numbers
from kubewright.plan.types import INTERNAL_API_NAME, INTERNAL_API_URL, Machine, Plan, Pool
from kubewright.plan.windows.types import WindowsMachine

from ..assets import address_text, template
from ..bundles import DOCUMENT_VERSION
from ..identity.files import pull_identity_id
from ..machines.kubelet import kubelet_config
from .network import CNI_FOLDER, kube_proxy_files, network_document, token_kubeconfig
from .workloads import REPORT_NAMESPACE

CREDENTIAL_PROVIDER = "registry.cmd"
_GRACE_SECONDS = 30
_SCHANNEL = r"HKLM\SYSTEM\CurrentControlSet\Control\SecurityProviders\SCHANNEL"
_WEAK_TLS = (
    *(rf"Protocols\{name}\{side}" for name in ("SSL 3.0", "TLS 1.0", "TLS 1.1") for side in ("Client", "Server")),
    *(rf"Ciphers\{name}" for name in ("RC4 40/128", "RC4 56/128", "RC4 64/128", "RC4 128/128", "Triple DES 168")),
)
_SSHD_CONFIG = """\
AuthenticationMethods publickey
Subsystem sftp sftp-server.exe
Match Group administrators
  AuthorizedKeysFile __PROGRAMDATA__/ssh/administrators_authorized_keys
"""


def total_seconds(plan: Plan) -> int:
    return plan.bootstrap_seconds + _GRACE_SECONDS


def windows_document(plan: Plan, pool: Pool, ca: str) -> dict[str, object]:
    machine = pool.machine
    windows, registry = machine.windows, plan.identity.registry
    assert windows
    roots = re.findall(r"-----BEGIN CERTIFICATE-----[^-]+-----END CERTIFICATE-----", plan.cloud.root_certificates)
    trusted = {f"k/pki/extra-{index}.crt": f"{text}\n" for index, text in enumerate(roots)}
    ssh_files = {
        "ProgramData/ssh/sshd_config": _SSHD_CONFIG,
        "ProgramData/ssh/administrators_authorized_keys": "".join(f"{key}\n" for key in plan.access.ssh_keys),
    }
    # Windows does not tell a variable's letter cases apart.
    variables = {name.upper(): value for name, value in (plan.proxy.environment if plan.proxy else {}).items()}
    return {
        "version": DOCUMENT_VERSION,
        "stepSeconds": plan.bootstrap_seconds,
        "totalSeconds": total_seconds(plan),
        "metadataAddress": plan.cloud.metadata_address,
        "api": {"name": INTERNAL_API_NAME, "address": address_text(plan.addresses.internal_api)},
        "reportNamespace": REPORT_NAMESPACE,
        "environment": [{"name": name, "value": value} for name, value in variables.items()],
        "certificates": list(trusted),
        "registry": [
            {"key": rf"{_SCHANNEL}\{key}", "name": "Enabled", "value": 0} for key in _WEAK_TLS if windows.secure_tls
        ],
        "netsh": _netsh(plan),
        "downloads": [asdict(download) for download in machine.downloads],
        "services": _services(plan, machine, pool.kubernetes),
        "pauseImage": windows.pause_image,
        "alwaysPullPause": bool(windows.always_pull_pause),
        "imageRegistry": registry
        and {"server": registry.server, "audience": registry.audience, "identity": pull_identity_id(plan)},
        "network": network_document(plan, windows),
        "files": _listed({"k/pki/ca.crt": ca, **trusted, **_config_files(plan, machine, windows)}),
        "sshFiles": _listed(ssh_files if windows.ssh else {}),
    }


def _listed(files: dict[str, str]) -> list[dict[str, str]]:
    return [{"path": path, "text": text} for path, text in files.items()]


def _netsh(plan: Plan) -> list[str]:
    # kube-proxy reserves 64 ports for each Service, and the default range would run out at about 225.
    commands = ["interface ipv4 set dynamicportrange tcp 33000 32536"]
    if proxy := plan.proxy:
        # This one serves Windows Update. It takes patterns, and no ranges.
        hosts = (f"*{host}" if host.startswith(".") else host for host in proxy.exceptions if not {"/", ":"} & {*host})
        commands.append(f"winhttp set proxy {proxy.https.partition('://')[2].rstrip('/')} {';'.join(hosts)}")
    return commands


def _services(plan: Plan, machine: Machine, version: str) -> dict[str, str]:
    # kube-log-runner rotates its file from 1.34 on.
    rotation = ["--log-file-size=50Mi", "--log-file-age=168h"] if as_numbers(version) >= (1, 34) else []
    flags = {
        "config": r"C:\k\kubelet.json",
        "bootstrap-kubeconfig": r"C:\k\bootstrap-kubelet.conf",
        "kubeconfig": r"C:\k\kubelet.conf",
        "cert-dir": r"C:\k\pki",
        "cloud-provider": "external",
        "node-labels": ",".join(f"{key}={value}" for key, value in machine.kubelet.labels.items()),
        "windows-priorityclass": "ABOVE_NORMAL_PRIORITY_CLASS",
        **machine.kubelet.flags,
    }
    if plan.identity.registry:
        flags["image-credential-provider-bin-dir"] = r"C:\k\kubewright\credentials"
        flags["image-credential-provider-config"] = r"C:\k\credentials.json"
    runner = [r"C:\k\bin\kube-log-runner.exe", r"--log-file=C:\var\log\kubelet.log", *rotation]
    kubelet = [r"C:\k\bin\kubelet.exe", "--windows-service", *(f"--{name}={value}" for name, value in flags.items())]
    containerd = [r"C:\k\bin\containerd.exe", "--run-service", r"--config=C:\k\containerd.toml"]
    # Nothing rotates containerd's log.
    log = [r"--log-file=C:\var\log\containerd.log", "--log-level=warn"]
    return {"containerd": list2cmdline([*containerd, *log]), "kubelet": list2cmdline([*runner, *kubelet])}


def _config_files(plan: Plan, machine: Machine, windows: WindowsMachine) -> dict[str, str]:
    cluster = {"server": INTERNAL_API_URL, "certificate-authority": "pki/ca.crt"}
    documents = {
        "k/bootstrap-kubelet.conf": token_kubeconfig(cluster, "pki/token"),
        "k/kubelet.json": _kubelet_config(plan, machine),
        **kube_proxy_files(plan, windows),
    }
    if registry := plan.identity.registry:
        provider = {
            "name": CREDENTIAL_PROVIDER,
            "apiVersion": "credentialprovider.kubelet.k8s.io/v1",
            "matchImages": [registry.server],
            "defaultCacheDuration": "10m",
        }
        head = {"apiVersion": "kubelet.config.k8s.io/v1", "kind": "CredentialProviderConfig"}
        documents["k/credentials.json"] = head | {"providers": [provider]}
    mirrors = plan.software.registry_mirrors.items()
    return {
        "k/containerd.toml": template("windows-containerd.toml", pause_image=windows.pause_image, plugins=CNI_FOLDER),
        **{f"k/certs.d/{name}/hosts.toml": template("registry-hosts.toml", server=server) for name, server in mirrors},
        **{path: json.dumps(document) for path, document in documents.items()},
    }


def _kubelet_config(plan: Plan, machine: Machine) -> dict[str, object]:
    return kubelet_config(plan, machine.kubelet, "C:/k/pki/ca.crt") | {
        "cgroupsPerQOS": False,
        "containerRuntimeEndpoint": "npipe:////./pipe/containerd-containerd",
        "enforceNodeAllocatable": [],
        "resolvConf": "",
        # Windows has no out-of-memory killer, and pages instead. This is aks-engine's reserve.
        "systemReserved": {"memory": "2Gi"},
        "volumePluginDir": "C:/k/volumeplugins",
    }
