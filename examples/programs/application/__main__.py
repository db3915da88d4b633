"""A cluster, and an application that pulumi-kubernetes deploys once the cluster works."""

import pulumi
import pulumi_kubernetes as kubernetes

from kubewright.components import Cluster, ClusterArgs

cluster = Cluster("main", ClusterArgs(api_model_file="../../three-masters.json", location="swedencentral"))

# With an identifier, a renewed certificate in the kubeconfig is not taken for another cluster.
provider = kubernetes.Provider("main", kubeconfig=cluster.kubeconfig, cluster_identifier=cluster.api_server_url)
labels = {"app": "hello"}
kubernetes.apps.v1.Deployment(
    "hello",
    spec={
        "replicas": 2,
        "selector": {"match_labels": labels},
        "template": {
            "metadata": {"labels": labels},
            "spec": {"containers": [{"name": "hello", "image": "busybox", "command": ["httpd", "-f", "-p", "8080"]}]},
        },
    },
    opts=pulumi.ResourceOptions(provider=provider),
)
