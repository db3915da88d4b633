"""Self-managed Kubernetes on Azure from aks-engine's API model."""

import sys

from .former_names import FormerNames

sys.meta_path.insert(0, FormerNames())
