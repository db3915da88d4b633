#!/bin/sh
# Started as cloud-controller-manager or as cloud-node-manager.
echo "This is the kubewright lab's stand-in for ${0##*/}."
PYTHONPATH=/opt exec python3 -u -m cloud_provider "${0##*/}" "$@"
