"""Kubeconfigs, tokens, and the files for sign-in and encryption."""
