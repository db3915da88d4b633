"""One model in two regions, each cluster with a provider of its own."""

import pulumi
import pulumi_azure_native as azure

from kubewright.components import Cluster, ClusterArgs

for name, region in (("north", "swedencentral"), ("south", "italynorth")):
    cluster = Cluster(
        name,
        ClusterArgs(
            api_model_file="../../three-masters.json",
            api_model={"properties": {"masterProfile": {"dnsPrefix": f"example-{name}"}}},
            location=region,
        ),
        pulumi.ResourceOptions(providers=[azure.Provider(name, location=region)]),
    )
    pulumi.export(name, cluster.api_server_url)
