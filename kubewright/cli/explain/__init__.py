"""The `kubewright explain` command."""
