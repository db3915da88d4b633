name: kubewright
description: A self-managed Kubernetes cluster on Azure, from an aks-engine API model
runtime:
  name: python
  options:
    virtualenv: .venv
