"""A bundle is all that one action needs on a machine: its scripts, its document and its files. None holds a secret."""

import shlex
from collections.abc import Mapping
from dataclasses import asdict, dataclass

from kubewright.plan.types import INTERNAL_API_NAME, INTERNAL_API_URL, POOL_TAG, Machine, Plan, Pool, Slot

from .access import access_manifest
from .assets import address_text, as_json, script
from .cloud_provider import azure_json, chart_values
from .host_files import etcd_disk_files, kubelet_files, runtime_files
from .kubeadm import kube_proxy_config, kubeadm_files

DOCUMENT_VERSION = 1
# Azure documents a Run Command of over 90 minutes only with async execution, which would not gate anything.
_LONGEST_RUN_SECONDS = 5300
_GRACE_SECONDS = 30
_VM_BOOT_SECONDS = 300

_LIBRARIES = {
    "prepare": ("images",),
    "join": ("kubelet", "metadata"),
    "converge": ("images", "kubelet", "metadata", "azure", "etcd", "kube", "control_plane"),
    "admit": ("kube",),
    "retire": ("metadata", "azure", "kube", "scale_sets"),
}


@dataclass(frozen=True)
class Bundle:
    action: str
    files: Mapping[str, str]
    seconds: int


def prepare_bundle(plan: Plan, machine: Machine) -> Bundle:
    return _bundle("prepare", plan, machine, _machine_document(plan, machine), _installed(runtime_files(plan, machine)))


def join_bundle(plan: Plan, pool: Pool) -> Bundle:
    machine = pool.machine
    document = _machine_document(plan, machine) | {
        "metadataAddress": plan.cloud.metadata_address,
        "api": {
            "name": INTERNAL_API_NAME,
            "url": INTERNAL_API_URL,
            "address": address_text(plan.addresses.internal_api),
        },
    }
    files = runtime_files(plan, machine) | kubelet_files(plan, machine.kubelet, master=False)
    return _bundle("join", plan, machine, document, _installed(files))


def converge_bundle(plan: Plan, slot: Slot) -> Bundle:
    machine = plan.masters.machine
    document = _machine_document(plan, machine) | _azure_document(plan)
    document |= {
        "self": {"slot": slot.index, "name": slot.name, "address": address_text(slot.address)},
        "masters": _masters(plan),
        "api": {"name": INTERNAL_API_NAME},
        "admin": plan.access.admin,
    }
    installed = runtime_files(plan, machine) | kubelet_files(plan, machine.kubelet, master=True) | etcd_disk_files()
    installed["/etc/kubernetes/azure.json"] = azure_json(plan)
    files = _installed(installed) | kubeadm_files(plan, slot) | {"manifests/access.json": as_json(access_manifest())}
    return _bundle("converge", plan, machine, document, files)


def admit_bundle(plan: Plan) -> Bundle:
    document = {
        "masters": _masters(plan),
        "dnsAddress": str(plan.addresses.dns),
    }
    # The add-on phases need a node in their configuration, and use nothing of it.
    files = kubeadm_files(plan, plan.masters.slots[0]) | {
        "kubeadm/kube-proxy.json": kube_proxy_config(plan),
        "values/cloud-provider-azure.json": as_json(chart_values(plan)),
    }
    return _bundle("admit", plan, plan.masters.machine, document, files)


def retire_bundle(plan: Plan) -> Bundle:
    join_seconds = plan.bootstrap_seconds + _VM_BOOT_SECONDS
    pools = [
        {
            "name": p.name,
            "set": p.set_name,
            "vms": p.vm_names,
            "count": p.count,
            "labels": p.api_labels,
            "tags": p.machine.tags,
        }
        for p in plan.pools
    ]
    document = _azure_document(plan) | {
        "masters": _masters(plan),
        "pools": pools,
        "poolTag": POOL_TAG,
        "joinSeconds": join_seconds,
        "drainSeconds": plan.drain_seconds,
    }
    trusted = {path: text for path, text in runtime_files(plan, plan.masters.machine).items() if "/ssl/" in path}
    extra_seconds = plan.bootstrap_seconds + join_seconds + plan.drain_seconds
    return _bundle("retire", plan, plan.masters.machine, document, _installed(trusted), extra_seconds)


def _machine_document(plan: Plan, machine: Machine) -> dict[str, object]:
    return {
        "role": "master" if machine is plan.masters.machine else "agent",
        "kubernetesVersion": f"v{plan.software.kubernetes}",
        "imageRepository": plan.software.image_repository,
        "downloads": [asdict(download) for download in machine.downloads],
    }


def _azure_document(plan: Plan) -> dict[str, object]:
    cloud, names = plan.cloud, plan.names
    return {
        "metadataAddress": cloud.metadata_address,
        "azure": {
            "identity": plan.identity_id,
            "resourceManager": cloud.resource_manager,
            "resourceManagerAudience": cloud.resource_manager_audience,
            "storageAudience": cloud.storage_audience,
            "nodeGroup": f"/subscriptions/{plan.subscription.id}/resourceGroups/{names.node_group}",
            "marker": f"https://{names.storage_account}.blob.{cloud.storage_suffix}/{names.marker_container}/formed",
        },
    }


def _masters(plan: Plan) -> list[dict[str, str]]:
    return [{"name": slot.name, "address": address_text(slot.address)} for slot in plan.masters.slots]


def _installed(files: Mapping[str, str]) -> dict[str, str]:
    return {f"files{path}": text for path, text in files.items()}


def _bundle(
    action: str,
    plan: Plan,
    machine: Machine,
    document: Mapping[str, object],
    files: Mapping[str, str],
    extra_seconds: int = 0,
) -> Bundle:
    seconds = min(plan.bootstrap_seconds + extra_seconds + _GRACE_SECONDS, _LONGEST_RUN_SECONDS)
    libraries = ("steps", "files", "download", "host", *_LIBRARIES[action])
    scripts = ("main.sh", f"actions/{action}.sh", *(f"lib/{name}.sh" for name in libraries))
    head = {
        "node.json": as_json({"version": DOCUMENT_VERSION, **document}),
        "early.env": _early_settings(plan, machine, seconds),
    }
    return Bundle(action, {**head, **files, **{name: script(name) for name in scripts}}, seconds)


def _early_settings(plan: Plan, machine: Machine, seconds: int) -> str:
    """The part of the document that is needed before jq is there to read it."""
    jq = next(download for download in machine.downloads if download.name == "jq")
    words = shlex.join((jq.name, jq.url, jq.sha256, jq.checksums, jq.destination, ""))
    return f"STEP_SECONDS={plan.bootstrap_seconds}\nTOTAL_SECONDS={seconds}\nJQ_DOWNLOAD=({words})\n"
