"""The `kubewright init` command."""
