"""A plan's machines, as plain data. It holds only what names and outputs show anyway."""

from typing import Any

from ..types import Plan, Pool

OVERVIEW_TYPE = "kubewright:index:Roster"


def overview_of(plan: Plan) -> dict[str, Any]:
    operations = plan.operations
    return {
        "cluster": plan.names.cluster,
        "kubernetes": plan.software.kubernetes,
        "masters": {"size": plan.masters.machine.size, "count": len(plan.masters.slots)},
        "pools": {pool.name: _pool(plan, pool) for pool in plan.pools},
        "restoreEpoch": operations.epoch,
        "leafGeneration": operations.leaf_generation,
        "authorityStep": operations.authority_step,
        "protected": operations.protects,
    }


def node_range(plan: Plan, pool: Pool) -> tuple[int, int]:
    """The least and the most nodes, which differ only where the autoscaler decides."""
    limits = plan.addons.limits.get(pool.name)
    return (limits.least, limits.most) if limits else (pool.count, pool.count)


def _pool(plan: Plan, pool: Pool) -> dict[str, Any]:
    least, most = node_range(plan, pool)
    return {"set": pool.set_name, "size": pool.machine.size, "least": least, "most": most}
