"""Gives nodes their pod ranges and routes, and removes the nodes of deleted machines."""

import json
import socket
from collections.abc import Mapping
from datetime import UTC, datetime
from ipaddress import IPv4Network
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
        taken = {node["spec"].get("podCIDR") for node in nodes}
        ranges = map(str, IPv4Network(self._flags["cluster-cidr"]).subnets(new_prefix=24))
        free = (pods for pods in ranges if pods not in taken)
        for node, pods in zip((node for node in nodes if "podCIDR" not in node["spec"]), free, strict=False):
            node["spec"]["podCIDR"] = pods
            change = {"spec": {"podCIDR": pods, "podCIDRs": [pods]}}
            self._kubernetes.call("PATCH", f"/api/v1/nodes/{node['metadata']['name']}", change)

    def _route(self, nodes: list[Json]) -> None:
        path = self._azure.resource(
            "routeTableResourceGroup", f"Microsoft.Network/routeTables/{self._config['routeTableName']}"
        )
        table = self._azure.call("GET", path)
        routed = {node["metadata"]["name"]: node for node in nodes if "podCIDR" in node["spec"]}
        pods = IPv4Network(self._flags["cluster-cidr"])
        live = table["properties"]["routes"]
        kept = [
            route
            for route in live
            if not IPv4Network(prefix := route["properties"]["addressPrefix"]).subnet_of(pods)
            or routed.get(route["name"], {}).get("spec", {}).get("podCIDR") == prefix
        ]
        missing = sorted(routed.keys() - {route["name"] for route in kept})
        added = [self._new_route(name, routed[name]["spec"]["podCIDR"]) for name in missing]
        if added or kept != live:
            self._azure.call("PUT", path, table | {"properties": table["properties"] | {"routes": kept + added}})
            print(f"Routed {missing}")
            return
        for name, node in routed.items():
            if (
                _condition(node, "NetworkUnavailable") != "False"
                and table["properties"]["provisioningState"] == "Succeeded"
            ):
                self._kubernetes.set_network_unavailable(name, False, "RouteCreated")

    def _new_route(self, node: str, pods: str) -> Json:
        nic = self._azure.call("GET", self._machine(node)["properties"]["networkProfile"]["networkInterfaces"][0]["id"])
        address = nic["properties"]["ipConfigurations"][0]["properties"]["privateIPAddress"]
        return {
            "name": node,
            "properties": {"addressPrefix": pods, "nextHopType": "VirtualAppliance", "nextHopIpAddress": address},
        }

    def _machine(self, node: str) -> Json:
        """A VM has its node's name. An instance has its ID, in base 36, as the last six characters of it."""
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
