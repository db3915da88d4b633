"""The `kubewright summary` command."""
