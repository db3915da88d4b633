"""Plans addresses, the VNet, the pod network, egress and security rules."""
