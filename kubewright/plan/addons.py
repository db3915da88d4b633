"""Which add-ons a cluster gets."""

from kubewright.model.problems import Problems
from kubewright.model.schema import AgentPoolProfile, ApiModel

from .types import Plan


def most_nodes(model: ApiModel, pool: AgentPoolProfile) -> int:
    """What checks of capacity must count a pool as."""
    return pool.count


def with_addons(plan: Plan, model: ApiModel, problems: Problems) -> Plan:
    """The last step of planning."""
    return plan
