"""The bundle that brings a master to the plan."""

from kubewright.plan.types import INTERNAL_API_NAME, POOL_TAG, Plan, Slot

from ..assets import address_text, as_json, script
from ..bundles import Bundle, azure_document, etcd_document, installed, make_bundle
from ..identity.api_server import api_server_files
from ..identity.files import identity_document
from ..identity.kubeconfigs import access_manifest
from ..machines.host_files import etcd_disk_files
from ..machines.kubeadm import kubeadm_files
from ..network.cloud_provider import azure_json, environment_files
from .join import node_document, node_files
from .preflight_and_rescue import maintenance_files

# They run between updates, from the bundle that the last converge left.
_KEPT_ACTIONS = ("maintain", "approve", "backups")


def converge_bundle(plan: Plan, slot: Slot) -> Bundle:
    machine = plan.masters.machine
    # By default 30 minutes, which is how long Azure says that a new role on storage can take.
    role_seconds = 0 if slot.index else 2 * plan.bootstrap_seconds
    document = node_document(plan, machine) | azure_document(plan) | identity_document(plan) | etcd_document(plan)
    document |= {
        "self": {"slot": slot.index, "name": slot.name, "address": address_text(slot.address)},
        "next": "".join(
            address_text(other.address) for other in plan.roll_order[plan.roll_order.index(slot) + 1 :][:1]
        ),
        "api": {"name": INTERNAL_API_NAME},
        "poolTag": POOL_TAG,
        "roleSeconds": role_seconds,
    }
    own = node_files(plan, machine) | etcd_disk_files() | maintenance_files() | api_server_files(plan)
    own |= environment_files(plan)
    files = installed(own) | kubeadm_files(plan, slot) | {"manifests/access.json": as_json(access_manifest(plan))}
    # Not among the installed files, which come and go before a new service principal has been tried.
    files["azure.json"] = azure_json(plan)
    files |= {f"actions/{name}.sh": script(f"actions/{name}.sh") for name in _KEPT_ACTIONS}
    return make_bundle("converge", (), plan, machine, document, files, role_seconds)
