"""The Pulumi program: one cluster, from the API model in stack config."""

from components import export_cluster_from_config

export_cluster_from_config()
