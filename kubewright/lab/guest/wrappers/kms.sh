#!/bin/sh
echo "This is the kubewright lab's stand-in for the KMS plugin."
PYTHONPATH=/opt exec python3 -B -u -m cloud_provider.kms "$@"
