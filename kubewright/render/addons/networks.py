"""The values for the pod networks' charts. Azure drops IP-in-IP and knows no BGP, so an overlay is VXLAN or Geneve."""

from kubewright.plan.addons.types import Release
from kubewright.plan.network.mtu import pod_mtu, underlay_mtu
from kubewright.plan.types import Plan

from .scheduling import MASTER_ROLE, Values, controller_replicas, tolerating


def calico_values(plan: Plan, release: Release) -> Values:
    network, plugin = plan.pod_network, plan.pod_network.plugin
    cni, ipam = {"azure": ("AzureVNET", "AzureVNET"), "kubenet": ("Calico", "HostLocal")}.get(
        plugin, ("Calico", "Calico")
    )
    pools = [
        {"cidr": str(pods), "encapsulation": "VXLAN" if plugin == "calico" else "None", "natOutgoing": "Enabled"}
        for pods in plan.addresses.pods
    ]
    calico_network = {
        "bgp": "Disabled",
        "ipPools": pools,
        "linuxDataplane": "Nftables" if plan.control_plane.proxy_mode == "nftables" else "Iptables",
        **({} if plugin == "azure" else {"mtu": pod_mtu(network)}),
        **{f"nodeAddressAutodetectionV{family}": {"kubernetes": "NodeInternalIP"} for family in network.families},
    }
    installation: Values = {
        "cni": {"type": cni, "ipam": {"type": ipam}},
        "calicoNetwork": calico_network,
        "controlPlaneReplicas": controller_replicas(plan),
        # The default is under /usr.
        "flexVolumePath": "None",
    }
    for override in release.overrides:
        if workload := {"calico-node": "calicoNodeDaemonSet", "calico-typha": "typhaDeployment"}.get(
            override.container
        ):
            containers = [{"name": override.container, "resources": override.resources}]
            installation[workload] = {"spec": {"template": {"spec": {"containers": containers}}}}
    felix = {key: {"true": True, "false": False}.get(value, value) for key, value in release.settings.items()}
    return {
        "installation": installation,
        # The chart's operator tolerates every taint, and so could go back to a node that is being drained.
        "nodeSelector": {MASTER_ROLE: ""},
        "goldmane": {"enabled": False},
        "whisker": {"enabled": False},
        "defaultFelixConfiguration": {"enabled": bool(felix), **felix},
    }


def cilium_values(plan: Plan, _: Release) -> Values:
    families = plan.pod_network.families
    return {
        "routingMode": "tunnel",
        "tunnelProtocol": "vxlan",
        "underlayProtocol": "ipv4" if 4 in families else "ipv6",
        "MTU": underlay_mtu(plan.pod_network),
        "ipam": {"mode": "kubernetes"},
        "ipv4": {"enabled": 4 in families},
        "ipv6": {"enabled": 6 in families},
        "k8s": {"requireIPv4PodCIDR": 4 in families, "requireIPv6PodCIDR": 6 in families},
        # Routing in eBPF would go round the rules that keep pods from the metadata service.
        "bpf": {"hostLegacyRouting": True},
        # Without kube-proxy's replacement, host ports need the portmap plugin.
        "cni": {"chainingMode": "portmap"},
        "rollOutCiliumPods": True,
        "envoy": {"rollOutPods": True},
        "operator": {"replicas": controller_replicas(plan), "rollOutPods": True, "nodeSelector": {MASTER_ROLE: ""}},
    }


def antrea_values(plan: Plan, _: Release) -> Values:
    # Its controller is on the host's network, and agents wait for it before any node is Ready.
    too_early = ("node.kubernetes.io/not-ready", "node.cloudprovider.kubernetes.io/uninitialized")
    controller = {"nodeSelector": {MASTER_ROLE: ""}, "tolerations": tolerating(MASTER_ROLE, *too_early)}
    if plan.pod_network.plugin == "azure":
        return {"trafficEncapMode": "networkPolicyOnly", "controller": controller}
    return {
        "trafficEncapMode": "encap",
        "tunnelType": "geneve",
        "defaultMTU": pod_mtu(plan.pod_network),
        "controller": controller,
    }


def flannel_values(plan: Plan, _: Release) -> Values:
    ranges = {pods.version: str(pods) for pods in plan.addresses.pods}
    return {
        "podCidr": ranges.get(4, ""),
        "podCidrv6": ranges.get(6, ""),
        # Flannel takes off the header of VXLAN over IPv4, whatever the family.
        "flannel": {"backend": "vxlan", "mtu": pod_mtu(plan.pod_network) + 50},
    }
