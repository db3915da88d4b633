"""The bundle that installs the add-ons and lets the pools join."""

from kubewright.plan.addons.types import Stage
from kubewright.plan.names import digest
from kubewright.plan.network.types import joined
from kubewright.plan.types import Plan

from ..addons.patches import kubeadm_addon_patch
from ..addons.releases import release_files, release_list
from ..assets import as_json
from ..bundles import Bundle, make_bundle, master_list
from ..identity.kubeconfigs import access_manifest
from ..machines.kubeadm import kubeadm_files
from ..windows.workloads import windows_manifest

_STAGES: tuple[Stage, ...] = ("network", "system")


def admit_bundle(plan: Plan) -> Bundle:
    document = {
        "masters": master_list(plan),
        "dnsAddress": str(plan.addresses.dns),
        "releases": release_list(plan, _STAGES),
        "wantedReleases": [f"{release.namespace}/{release.name}" for release in plan.addons.releases],
    }
    proxy = kube_proxy_config(plan)
    # kube-proxy's pods must restart when its settings change.
    restart = {"annotations": {"kubewright.io/digest": digest(proxy)[:16]}}
    # The add-on phases need a node in their configuration. The script puts in the address of the master that runs it.
    files = kubeadm_files(plan, plan.masters.slots[0]) | {
        "kubeadm/kube-proxy.json": proxy,
        "manifests/access.json": as_json(access_manifest(plan)),
        "patches/kube-proxy.json": as_json(kubeadm_addon_patch(plan, "kube-proxy", {"metadata": restart})),
        "patches/coredns.json": as_json(kubeadm_addon_patch(plan, "coredns", {})),
    }
    files |= release_files(plan, _STAGES) | windows_manifest(plan)
    return make_bundle("admit", (), plan, plan.masters.machine, document, files, plan.bootstrap_seconds)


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
            **plan.addons.kube_proxy,
        }
    )
