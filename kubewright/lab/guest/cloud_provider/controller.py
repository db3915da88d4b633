"""Gives nodes their pod ranges and routes, and removes the nodes of deleted machines."""

import json
import re
import socket
from collections.abc import Mapping
from datetime import UTC, datetime
from ipaddress import IPv4Network, IPv6Network, ip_network
from pathlib import Path

from .clients import Azure, CallError, Json, Kubernetes, now

_LEASES = "/apis/coordination.k8s.io/v1/namespaces/kube-system/leases"
_LEASE = "cloud-controller-manager"
_LEASE_SECONDS = 15


class Controller:
    def __init__(self, flags: Mapping[str, str]) -> None:
        self._flags = flags
        self._config = json.loads(Path(flags["cloud-config"]).read_text())
        self._kubernetes = Kubernetes()
        self._azure = Azure(self._config)

    def reconcile(self) -> float:
        if self._leads():
            nodes = [node for node in self._kubernetes.call("GET", "/api/v1/nodes")["items"] if self._exists(node)]
            if self._flags["allocate-node-cidrs"] == "true":
                self._allocate(nodes)
                if self._flags["configure-cloud-routes"] == "true":
                    self._route(nodes)
        return 2

    def _leads(self) -> bool:
        spec = {"holderIdentity": socket.gethostname(), "renewTime": now()}
        try:
            lease = self._kubernetes.call("GET", f"{_LEASES}/{_LEASE}")
        except CallError:
            self._kubernetes.call("POST", _LEASES, {"metadata": {"name": _LEASE}, "spec": spec})
            return True
        age = datetime.now(UTC) - datetime.fromisoformat(lease["spec"]["renewTime"])
        if lease["spec"]["holderIdentity"] != spec["holderIdentity"] and age.total_seconds() < _LEASE_SECONDS:
            return False
        self._kubernetes.call("PUT", f"{_LEASES}/{_LEASE}", lease | {"spec": spec})
        return True

    def _exists(self, node: Json) -> bool:
        if _condition(node, "Ready") == "True" or "providerID" not in node["spec"]:
            return True
        try:
            self._azure.call("GET", node["spec"]["providerID"].removeprefix("azure://"))
        except CallError as error:
            if error.status != 404:
                raise
            self._kubernetes.call("DELETE", f"/api/v1/nodes/{node['metadata']['name']}")
            return False
        return True

    def _allocate(self, nodes: list[Json]) -> None:
        taken = {pods for node in nodes for pods in node["spec"].get("podCIDRs", ())}
        parts = [map(str, pods.subnets(new_prefix=24 if pods.version == 4 else 64)) for pods in self._pods()]
        free = zip(*((pods for pods in each if pods not in taken) for each in parts), strict=False)
        for node, ranges in zip((node for node in nodes if "podCIDR" not in node["spec"]), free, strict=False):
            change = {"podCIDR": ranges[0], "podCIDRs": list(ranges)}
            node["spec"] |= change
            self._kubernetes.call("PATCH", f"/api/v1/nodes/{node['metadata']['name']}", {"spec": change})

    def _pods(self) -> list[IPv4Network | IPv6Network]:
        return [ip_network(text) for text in self._flags["cluster-cidr"].split(",")]

    def _route(self, nodes: list[Json]) -> None:
        path = self._azure.resource(
            "routeTableResourceGroup", f"Microsoft.Network/routeTables/{self._config['routeTableName']}"
        )
        table = self._azure.call("GET", path)
        owners = {pods: node["metadata"]["name"] for node in nodes for pods in node["spec"].get("podCIDRs", ())}
        live = table["properties"]["routes"]
        kept = [
            route
            for route in live
            if not any(ip_network(route["properties"]["addressPrefix"])[-1] in pods for pods in self._pods())
            or owners.get(route["properties"]["addressPrefix"]) == route["name"].partition("____")[0]
        ]
        missing = sorted(owners.keys() - {route["properties"]["addressPrefix"] for route in kept})
        added = [self._new_route(owners[pods], pods) for pods in missing]
        if added or kept != live:
            self._azure.call("PUT", path, table | {"properties": table["properties"] | {"routes": kept + added}})
            print(f"Routed {missing}")
            return
        for node in nodes:
            is_routed = "podCIDR" in node["spec"] and table["properties"]["provisioningState"] == "Succeeded"
            if is_routed and _condition(node, "NetworkUnavailable") != "False":
                self._kubernetes.set_network_unavailable(node["metadata"]["name"], False, "RouteCreated")

    def _new_route(self, node: str, pods: str) -> Json:
        nic = self._azure.call("GET", self._machine(node)["properties"]["networkProfile"]["networkInterfaces"][0]["id"])
        addresses = (entry["properties"]["privateIPAddress"] for entry in nic["properties"]["ipConfigurations"])
        address = next(address for address in addresses if (":" in address) == (":" in pods))
        return {
            "name": f"{node}____{re.sub('[.:/]', '', pods)}",
            "properties": {"addressPrefix": pods, "nextHopType": "VirtualAppliance", "nextHopIpAddress": address},
        }

    def _machine(self, node: str) -> Json:
        """Finds a node's machine in Azure.

        A VM has its node's name. An instance has its ID, in base 36, as the last six characters of it.
        """
        try:
            return self._azure.call(
                "GET", self._azure.resource("resourceGroup", f"Microsoft.Compute/virtualMachines/{node}")
            )
        except CallError as error:
            if error.status != 404 or self._config.get("vmType", "vmss") != "vmss":
                raise
        instance = f"Microsoft.Compute/virtualMachineScaleSets/{node[:-6]}/virtualMachines/{int(node[-6:], 36)}"
        return self._azure.call("GET", self._azure.resource("resourceGroup", instance))


def _condition(node: Json, kind: str) -> str | None:
    return next((entry["status"] for entry in node["status"].get("conditions", []) if entry["type"] == kind), None)
