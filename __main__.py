"""The Pulumi program: one cluster, from the API model in stack config."""

import gc

# Pulumi's SDKs make many lasting objects, which the collector would scan again and again.
gc.set_threshold(100_000)

from components import export_cluster_from_config  # noqa: E402

gc.freeze()
export_cluster_from_config()
