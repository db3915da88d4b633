"""The bundle that sizes the pools, empties the old ones and checks every node."""

from kubewright.plan.types import POOL_TAG, Plan

from .bundles import Bundle, azure_document, make_bundle, master_list

_VM_BOOT_SECONDS = 300
_LIBRARIES = ("metadata", "azure", "kube", "scale_sets")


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
    document = azure_document(plan) | {
        "masters": master_list(plan),
        "pools": pools,
        "poolTag": POOL_TAG,
        "joinSeconds": join_seconds,
        "drainSeconds": plan.drain_seconds,
    }
    extra_seconds = plan.bootstrap_seconds + join_seconds + plan.drain_seconds
    return make_bundle("retire", _LIBRARIES, plan, plan.masters.machine, document, {}, extra_seconds)
