"""A bundle is all that one action needs on a machine: its scripts, its document and its files. None holds a secret."""

import shlex
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass

from kubewright.plan.types import Machine, Plan

from .assets import address_text, as_json, script
from .libraries import called_libraries

DOCUMENT_VERSION = 1
# Azure documents a Run Command of over 90 minutes only with async execution, which would not gate anything.
_LONGEST_RUN_SECONDS = 5300
_GRACE_SECONDS = 30


@dataclass(frozen=True)
class Bundle:
    action: str
    files: Mapping[str, str]
    seconds: int


def make_bundle(
    action: str,
    libraries: Sequence[str],
    plan: Plan,
    machine: Machine,
    document: Mapping[str, object],
    files: Mapping[str, str],
    extra_seconds: int = 0,
) -> Bundle:
    """An action's scripts, files and document.

    Of the libraries it holds what its actions call, and besides that the whole of each one in `libraries`.
    """
    seconds = min(plan.bootstrap_seconds + extra_seconds + _GRACE_SECONDS, _LONGEST_RUN_SECONDS)
    actions = ("main.sh", f"actions/{action}.sh", *(path for path in files if path.startswith("actions/")))
    whole = (*actions, *(f"lib/{name}.sh" for name in libraries))
    scripts = called_libraries(*whole) | {name: script(name) for name in whole}
    head = {
        "node.json": as_json({"version": DOCUMENT_VERSION, "routedPods": plan.pod_network.is_routed, **document}),
        "early.env": _early_settings(plan, machine, seconds),
    }
    trusted = {"extra-ca.pem": f"{text}\n"} if (text := plan.cloud.root_certificates) else {}
    return Bundle(action, {**head, **trusted, **files, **scripts}, seconds)


def machine_document(plan: Plan, machine: Machine) -> dict[str, object]:
    return {
        "role": "master" if machine is plan.masters.machine else "agent",
        "kubernetesVersion": f"v{plan.software.kubernetes}",
        "imageRepository": plan.software.image_repository,
        "downloads": [asdict(download) for download in machine.downloads],
    }


def azure_document(plan: Plan) -> dict[str, object]:
    cloud, names = plan.cloud, plan.names
    return {
        "metadataAddress": cloud.metadata_address,
        "azure": {
            "identity": plan.identity_id,
            "resourceManager": cloud.resource_manager,
            "resourceManagerAudience": cloud.resource_manager_audience,
            "storageAudience": cloud.storage_audience,
            "nodeGroup": f"/subscriptions/{plan.subscription.id}/resourceGroups/{names.node_group}",
            "container": plan.etcd_container_url,
        },
    }


def etcd_document(plan: Plan) -> dict[str, object]:
    """The part of a node's document that is about etcd. `exempt` has the members whose health holds nothing up."""
    operations, slots = plan.operations, plan.masters.slots
    return {
        "masters": master_list(plan),
        "exempt": [address_text(slots[index].address) for index in operations.repair],
        "epoch": operations.epoch,
        "etcdQuotaBytes": plan.control_plane.etcd_quota_bytes,
        "restore": operations.restore_snapshot,
        "backup": {"minutes": operations.backup_minutes, "keep": operations.backups_kept},
    }


def master_list(plan: Plan) -> list[dict[str, str]]:
    return [{"name": slot.name, "address": address_text(slot.address)} for slot in plan.masters.slots]


def installed(files: Mapping[str, str]) -> dict[str, str]:
    return {f"files{path}": text for path, text in files.items()}


def _early_settings(plan: Plan, machine: Machine, seconds: int) -> str:
    """The part of the document that is needed before jq is there to read it."""
    jq = next(download for download in machine.downloads if download.name == "jq")
    words = shlex.join((jq.name, jq.url, jq.sha256, jq.checksums, jq.destination, ""))
    proxy = "".join(f"export {k}={shlex.quote(v)}\n" for k, v in (plan.proxy.environment if plan.proxy else {}).items())
    limits = f"STEP_SECONDS={plan.bootstrap_seconds}\nTOTAL_SECONDS={seconds}\n"
    return f"{limits}CA_BUNDLE={machine.distro.ca_bundle}\nJQ_DOWNLOAD=({words})\n{proxy}"
