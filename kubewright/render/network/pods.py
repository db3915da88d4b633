"""The files that network a node's pods, where no chart does."""

from kubewright.plan.cloud import STACK_HUB
from kubewright.plan.network.types import joined
from kubewright.plan.types import Plan

from ..assets import as_json, script, template

CNI_TEMPLATE = "/etc/containerd/cni-template.json"
_PORT_MAP = {"type": "portmap", "capabilities": {"portMappings": True}}
_IPVS_MODULES = ("ip_vs", "ip_vs_rr", "ip_vs_wrr", "ip_vs_sh", "nf_conntrack")


def uses_bridge(plan: Plan) -> bool:
    """Whether pods are connected by the bridge plugin. Calico brings its own plugin for a node's range."""
    return plan.pod_network.is_routed and not plan.pod_network.policy


def kernel_modules(plan: Plan) -> tuple[str, ...]:
    return ("overlay", "br_netfilter", *(_IPVS_MODULES if plan.control_plane.proxy_mode == "ipvs" else ()))


def pod_network_files(plan: Plan) -> dict[str, str]:
    pods = plan.pod_network
    unit = template(
        "kubewright-pod-firewall.service",
        mtu=pods.mtu,
        # The overlays translate addresses themselves.
        direct=joined(pods.direct) if pods.plugin in ("azure", "kubenet") else "",
        metadata_address=plan.cloud.metadata_address,
        host_address=plan.cloud.host_address,
        tools_image=f"{plan.software.image_repository}/kube-proxy:v{plan.software.kubernetes}",
    )
    files = {
        "/etc/systemd/system/kubewright-pod-firewall.service": unit,
        "/opt/kubewright/boot/pod-firewall.sh": script("boot/pod-firewall.sh"),
    }
    if uses_bridge(plan):
        files[CNI_TEMPLATE] = _bridge_network(plan)
    if pods.plugin == "azure":
        files["/etc/cni/net.d/10-azure.conflist"] = _azure_network(plan)
    return files


def _bridge_network(plan: Plan) -> str:
    """The CNI settings for the bridge plugin.

    containerd fills in the node's ranges once the cloud controller has given them.
    """
    ranges = [[{"subnet": f"{{{{index .PodCIDRRanges {index}}}}}"}] for index in range(len(plan.addresses.pods))]
    bridge = {
        "type": "bridge",
        "bridge": "cbr0",
        "isDefaultGateway": True,
        "hairpinMode": True,
        "mtu": plan.pod_network.mtu,
        "ipam": {"type": "host-local", "ranges": ranges},
    }
    return as_json({"cniVersion": "1.0.0", "name": "kubenet", "plugins": [bridge, _PORT_MAP]})


def _azure_network(plan: Plan) -> str:
    # Azure Stack Hub's host does not list a NIC's addresses, so there they are read from a file.
    ipam = {"type": "azure-vnet-ipam", **({"environment": "mas"} if plan.cloud.name == STACK_HUB else {})}
    azure = {"type": "azure-vnet", "mode": "transparent", "ipam": ipam}
    return as_json({"cniVersion": "0.3.0", "name": "azure", "plugins": [azure, _PORT_MAP | {"snat": True}]})
