"""The bundle that installs the add-ons and lets the pools join."""

from kubewright.plan.network_types import joined
from kubewright.plan.types import Plan

from .assets import as_json
from .bundles import Bundle, make_bundle, master_list
from .cloud_provider_chart import chart_values
from .kubeadm import kubeadm_files


def admit_bundle(plan: Plan) -> Bundle:
    document = {
        "masters": master_list(plan),
        "dnsAddress": str(plan.addresses.dns),
    }
    # The add-on phases need a node in their configuration, and use nothing of it.
    files = kubeadm_files(plan, plan.masters.slots[0]) | {
        "kubeadm/kube-proxy.json": kube_proxy_config(plan),
        "values/cloud-provider-azure.json": as_json(chart_values(plan)),
    }
    return make_bundle("admit", ("kube",), plan, plan.masters.machine, document, files)


def kube_proxy_config(plan: Plan) -> str:
    # Pods of Azure CNI have no range of their own, so they are known by their links.
    by_link = {"detectLocalMode": "InterfaceNamePrefix", "detectLocal": {"interfaceNamePrefix": "azv"}}
    return as_json(
        {
            "apiVersion": "kubeproxy.config.k8s.io/v1alpha1",
            "kind": "KubeProxyConfiguration",
            **({"clusterCIDR": joined(plan.addresses.pods)} if plan.addresses.pods else by_link),
            "bindAddress": "::" if plan.pod_network.families == (6,) else "0.0.0.0",
            "mode": plan.control_plane.proxy_mode,
        }
    )
