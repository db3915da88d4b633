"""The configuration of the pod network and of the cloud controller."""
