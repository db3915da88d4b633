"""The `kubewright lab` commands."""
