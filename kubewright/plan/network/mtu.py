"""The size of packets in the pod network."""

from .types import PodNetwork

LEAST_IPV6_MTU = 1280


def underlay_mtu(network: PodNetwork) -> int:
    """Unless a larger MTU was asked for, tunnels stay within the 1,400 bytes that Cluster API uses on Azure."""
    return network.mtu if network.mtu > 1500 else min(network.mtu, 1400)


def pod_mtu(network: PodNetwork) -> int:
    if network.plugin in ("azure", "kubenet"):
        return network.mtu
    # VXLAN's and Geneve's headers are of one size.
    return underlay_mtu(network) - (70 if 6 in network.families else 50)
