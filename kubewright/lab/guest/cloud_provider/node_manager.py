"""Initialises its own node from instance metadata."""

from collections.abc import Mapping

from .clients import Kubernetes, metadata

UNINITIALIZED = "node.cloudprovider.kubernetes.io/uninitialized"


class NodeManager:
    def __init__(self, flags: Mapping[str, str]) -> None:
        self._name = flags["node-name"]
        self._waits_for_routes = flags.get("wait-routes") == "true"
        self._kubernetes = Kubernetes()

    def reconcile(self) -> float:
        path = f"/api/v1/nodes/{self._name}"
        node = self._kubernetes.call("GET", path)
        taints = node["spec"].get("taints", [])
        if not any(taint["key"] == UNINITIALIZED for taint in taints):
            return 15
        instance = metadata("instance")
        compute, interface = instance["compute"], instance["network"]["interface"][0]
        own = [entry["privateIpAddress"] for family in ("ipv4", "ipv6") for entry in interface[family]["ipAddress"][:1]]
        # Like pkg/nodemanager/nodemanager.go, this only checks --node-ip, and then reports all, IPv4 first.
        given = node["metadata"]["annotations"].get("alpha.kubernetes.io/provided-node-ip", own[0]).split(",")
        if not set(given) <= set(own):
            raise OSError(f"{given} are not this machine's addresses")
        if self._waits_for_routes:
            self._kubernetes.set_network_unavailable(self._name, True, "NodeInitialization")
        addresses = [
            *({"type": "InternalIP", "address": address} for address in own),
            {"type": "Hostname", "address": self._name},
            # Merged by type, the two families' addresses would become one.
            {"$patch": "replace"},
        ]
        node = self._kubernetes.call("PATCH", f"{path}/status", {"status": {"addresses": addresses}})
        # As in pkg/provider/azure_zones.go, a machine in no zone has its fault domain as one.
        zone = f"{compute['location']}-{compute['zone']}" if compute["zone"] else compute["platformFaultDomain"]
        group = compute["resourceGroupName"]
        labels = {
            "node.kubernetes.io/instance-type": compute["vmSize"],
            "topology.kubernetes.io/region": compute["location"],
            "topology.kubernetes.io/zone": zone,
        }
        change = {
            "metadata": {"labels": labels, "resourceVersion": node["metadata"]["resourceVersion"]},
            "spec": {
                "providerID": f"azure://{compute['resourceId'].replace(group, group.lower())}",
                "taints": [taint for taint in node["spec"].get("taints", []) if taint["key"] != UNINITIALIZED],
            },
        }
        self._kubernetes.call("PATCH", path, change)
        print(f"Initialised {self._name}")
        return 15
