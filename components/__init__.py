"""Pulumi components that turn a plan into Azure resources."""

from .cluster import Cluster
from .program import export_cluster_from_config

__all__ = ["Cluster", "export_cluster_from_config"]
