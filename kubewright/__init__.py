"""Self-managed Kubernetes on Azure from aks-engine's API model."""
