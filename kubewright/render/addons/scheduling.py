"""Where add-ons' pods run."""

from collections.abc import Sequence

from kubewright.plan.types import Plan

Values = dict[str, object]

MASTER_ROLE = "node-role.kubernetes.io/control-plane"
# For pods that bind a port of the host, so that a new one cannot start beside the old.
ONE_BY_ONE = {"type": "RollingUpdate", "rollingUpdate": {"maxSurge": 0, "maxUnavailable": 1}}
TOLERATE_ALL = [{"operator": "Exists"}]


def tolerating(*taints: str) -> list[Values]:
    return [{"key": key, "operator": "Exists", "effect": "NoSchedule"} for key in taints]


def on_masters() -> Values:
    """The values that put a controller on the masters.

    Only they have Azure's rights. They also outlive every pool, and no autoscaler waits for their pods to leave.
    """
    return {"nodeSelector": {MASTER_ROLE: ""}, "tolerations": tolerating(MASTER_ROLE)}


def controller_replicas(plan: Plan) -> int:
    return min(2, len(plan.masters.slots))


def nodes_matching(*expressions: Values) -> Values:
    return {
        "requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [{"matchExpressions": expressions}]}
    }


def in_pools(pools: Sequence[str]) -> Values:
    return {"nodeAffinity": nodes_matching({"key": "agentpool", "operator": "In", "values": list(pools)})}


def has_windows(plan: Plan) -> bool:
    return any(pool.machine.windows for pool in plan.pools)
