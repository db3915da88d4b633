"""A cluster in a spoke VNet that the same program makes, and peers with a hub."""

import pulumi
import pulumi_tls as tls
from pulumi_azure_native import network, resources

from kubewright.components import AgentPool, Cluster, ClusterArgs

group = resources.ResourceGroup("networks", resource_group_name="example-networks", location="swedencentral")


def virtual_network(name: str, prefix: str) -> network.VirtualNetwork:
    return network.VirtualNetwork(
        name,
        virtual_network_name=name,
        resource_group_name=group.name,
        location=group.location,
        address_space={"address_prefixes": [prefix]},
    )


hub, spoke = virtual_network("hub", "10.100.0.0/16"), virtual_network("spoke", "10.101.0.0/16")
nodes = network.Subnet(
    "nodes",
    subnet_name="nodes",
    resource_group_name=group.name,
    virtual_network_name=spoke.name,
    address_prefix="10.101.0.0/20",
)
key = tls.PrivateKey("ssh", algorithm="RSA", rsa_bits=3072)

cluster = Cluster(
    "spoke",
    ClusterArgs(
        location=group.location,
        api_model={
            "apiVersion": "vlabs",
            "tags": {"network": spoke.name},
            "properties": {
                "masterProfile": {
                    "dnsPrefix": "example-spoke",
                    "count": 3,
                    "vmSize": "Standard_D2s_v5",
                    "vnetSubnetID": nodes.id,
                },
                "linuxProfile": {
                    "adminUsername": "azureuser",
                    "ssh": {"publicKeys": [{"keyData": key.public_key_openssh}]},
                },
            },
        },
        pools=[AgentPool("general", profile={"count": 2, "vmSize": "Standard_D4s_v5", "vnetSubnetID": nodes.id})],
    ),
)

for name, vnet, remote_id in (("to-hub", spoke, hub.id), ("to-spoke", hub, cluster.vnet_id)):
    network.VirtualNetworkPeering(
        name,
        virtual_network_peering_name=name,
        resource_group_name=group.name,
        virtual_network_name=vnet.name,
        remote_virtual_network={"id": remote_id},
        allow_virtual_network_access=True,
        # Azure refuses two writes at once to one VNet.
        opts=pulumi.ResourceOptions(depends_on=[nodes]),
    )

pulumi.export("kubeconfig", cluster.kubeconfig)
pulumi.export("generalSet", cluster.pools["general"].set_id)
