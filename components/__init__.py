"""Pulumi components that build a cluster on Azure. docs/python.md describes the names that are listed here."""

from .agent_pool import AgentPool
from .cluster import Cluster, ClusterArgs
from .load_balancer import LoadBalancers
from .masters import Masters
from .network import Network
from .pki import Pki
from .program import export_cluster_from_config

__all__ = [
    "AgentPool",
    "Cluster",
    "ClusterArgs",
    "LoadBalancers",
    "Masters",
    "Network",
    "Pki",
    "export_cluster_from_config",
]
