"""A Windows node's pod network: its CNI configuration, and kube-proxy's."""

import json

from kubewright.plan.cloud import STACK_HUB
from kubewright.plan.types import INTERNAL_API_URL, Plan
from kubewright.plan.windows.types import WindowsMachine

CNI_FOLDER = "k/cni/bin"
AZURE_PLUGINS = ("azure-vnet", "azure-vnet-ipam")
_SERVICE_ACCOUNT = "C:/var/run/secrets/kubernetes.io/serviceaccount"
_CAPABILITIES = {"portMappings": True, "dns": True}


def network_name(plan: Plan) -> str:
    return "azure" if plan.pod_network.plugin == "azure" else "kubenet"


def network_document(plan: Plan, windows: WindowsMachine) -> dict[str, object]:
    """The part of a Windows node's document that is about the pod network.

    `state` is what the plugins remember of pods. They keep it in containerd's working folder, or on its drive.
    """
    if is_bridge := plan.pod_network.plugin != "azure":
        config, plugins, state = _bridge(plan, windows), ("win-bridge", "host-local"), ["k/cni/addresses"]
    else:
        config, plugins = _azure(plan, windows), AZURE_PLUGINS
        state = [f"Windows/System32/{name}.json{ending}" for name in plugins for ending in ("", ".lock")]
    return {
        "name": network_name(plan),
        "bridge": is_bridge,
        "listAddresses": not is_bridge and plan.cloud.name == STACK_HUB,
        "config": json.dumps({"cniVersion": "0.3.0", "name": network_name(plan), "plugins": [config]}),
        "plugins": [f"{CNI_FOLDER}/{name}.exe" for name in plugins],
        "state": state,
    }


def kube_proxy_files(plan: Plan, windows: WindowsMachine) -> dict[str, object]:
    """The pod runs the node's own kube-proxy.exe with these, so that both follow the pool."""
    pods = {"clusterCIDR": str(plan.addresses.pods[0])} if plan.addresses.pods else {}
    cluster = {"server": INTERNAL_API_URL, "certificate-authority": f"{_SERVICE_ACCOUNT}/ca.crt"}
    return {
        "k/kube-proxy.json": {
            "apiVersion": "kubeproxy.config.k8s.io/v1alpha1",
            "kind": "KubeProxyConfiguration",
            "mode": "kernelspace",
            "clientConnection": {"kubeconfig": "C:/k/kube-proxy.conf"},
            **pods,
            "winkernel": {"networkName": network_name(plan), "enableDSR": bool(windows.direct_server_return)},
        },
        "k/kube-proxy.conf": token_kubeconfig(cluster, f"{_SERVICE_ACCOUNT}/token"),
    }


def token_kubeconfig(cluster: dict[str, str], token_file: str) -> dict[str, object]:
    return {
        "apiVersion": "v1",
        "kind": "Config",
        "clusters": [{"name": "cluster", "cluster": cluster}],
        "users": [{"name": "user", "user": {"tokenFile": token_file}}],
        "contexts": [{"name": "cluster", "context": {"cluster": "cluster", "user": "user"}}],
        "current-context": "cluster",
    }


def _azure(plan: Plan, windows: WindowsMachine) -> dict[str, object]:
    policies = [{"Type": "OutBoundNAT", "ExceptionList": list(map(str, plan.pod_network.direct))}, *_guards(plan)]
    if not windows.direct_server_return:
        policies.append({"Type": "ROUTE", **_service_route(plan)})
    return {
        "type": "azure-vnet",
        "capabilities": _CAPABILITIES,
        "ipam": {"type": "azure-vnet-ipam", **({"environment": "mas"} if plan.cloud.name == STACK_HUB else {})},
        "windowsSettings": {"enableLoopbackDSR": bool(windows.direct_server_return)},
        "AdditionalArgs": [{"Name": "EndpointPolicy", "Value": policy} for policy in policies],
    }


def _bridge(plan: Plan, windows: WindowsMachine) -> dict[str, object]:
    """The node fills in its range. The first address is the gateway's, and the second the host's."""
    direct = list(map(str, (*plan.pod_network.direct, *plan.addresses.services)))
    policies: list[dict[str, object]] = [{"Type": "OutBoundNAT", "Exceptions": direct}, *_guards(plan)]
    if not windows.direct_server_return:
        policies.append({"Type": "SDNRoute", **_service_route(plan)})
    return {
        "type": "win-bridge",
        "apiVersion": 2,
        "capabilities": _CAPABILITIES,
        "ipam": {
            "type": "host-local",
            "dataDir": "C:/k/cni/addresses",
            "ranges": [[{"subnet": "POD_RANGE", "rangeStart": "FIRST_POD"}]],
        },
        "loopbackDSR": bool(windows.direct_server_return),
        "policies": [
            {"name": "EndpointPolicy", "value": {"Type": policy.pop("Type"), "Settings": policy}} for policy in policies
        ],
    }


def _service_route(plan: Plan) -> dict[str, object]:
    return {"DestinationPrefix": str(plan.addresses.services[0]), "NeedEncap": True}


def _guards(plan: Plan) -> list[dict[str, object]]:
    """Keeps pods from the metadata service, and from the host endpoint, which would hand them the pool's token.

    An endpoint that has any rule drops what no rule allows.
    """
    closed = ((plan.cloud.metadata_address, 80), (plan.cloud.host_address, 80), (plan.cloud.host_address, 32526))
    block: dict[str, object] = {
        "Type": "ACL",
        "Action": "Block",
        "Direction": "Out",
        "Protocols": "6",
        "Priority": 200,
        "RuleType": "Switch",
    }
    rules = [block | {"RemoteAddresses": f"{address}/32", "RemotePorts": str(port)} for address, port in closed]
    return rules + [{"Type": "ACL", "Action": "Allow", "Direction": way, "Priority": 65500} for way in ("In", "Out")]
