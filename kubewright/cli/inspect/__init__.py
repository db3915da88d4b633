"""The `kubewright status` and `kubewright logs` commands."""
