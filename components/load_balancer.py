"""Our load balancers: an internal one for the API, and a public one for the API, SSH and outbound rules.

A NIC can be behind only one public load balancer. Kubernetes's own hold addresses rather than NICs, and are exempt.
"""

from collections.abc import Sequence
from typing import Any

import pulumi
from pulumi_azure_native import network

from kubewright.plan.types import API_PORT, PUBLIC_API_PORT, SSH_PORTS, Plan

from .addressing import allocation, real_address
from .base import ClusterComponent
from .live import LiveCluster
from .network import Network

_POOL = "masters"


class LoadBalancers(ClusterComponent):
    """The load balancers in front of the API servers. Those of Services are Kubernetes's own."""

    internal_id: pulumi.Output[str]
    internal_address: pulumi.Output[str]
    public_id: pulumi.Output[str] | None
    """None for a private cluster without outbound rules."""

    type_token = "kubewright:index:LoadBalancers"

    def __init__(
        self, name: str, plan: Plan, parent: pulumi.Resource, *, live: LiveCluster, cluster_network: Network
    ) -> None:
        super().__init__(name, plan, parent)
        self._network = cluster_network
        frontend = network.FrontendIPConfigurationArgs(
            name="api",
            subnet=network.SubnetArgs(id=cluster_network.master_subnet_id),
            zones=_frontend_zones(plan, live) or None,
            **allocation(plan.addresses.internal_api),
        )
        internal = self._balancer("internal", plan.names.internal_load_balancer, [_api(plan, frontend, API_PORT)])
        self.internal_address = real_address(
            plan.addresses.internal_api, live.internal_api_address, internal.frontend_ip_configurations
        )
        self.api_pool_ids = [_part_id(internal, f"backendAddressPools/{_POOL}")]
        self.outbound_pool_ids: dict[int, pulumi.Output[str]] = {}
        self.ssh_rule_ids: dict[int, pulumi.Output[str]] = {}
        self.public: network.LoadBalancer | None = None
        if cluster_network.api_address or plan.egress.balanced:
            self._build_public()
        self.internal_id, self.public_id = internal.id, self.public.id if self.public else None
        self._register(internal_id=self.internal_id, internal_address=self.internal_address, public_id=self.public_id)

    def _build_public(self) -> None:
        plan, address = self._plan, self._network.api_address
        jobs = [self._outbound(family) for family in plan.egress.balanced]
        if address:
            jobs.insert(0, _api(plan, _public_frontend("api", address), PUBLIC_API_PORT))
        public = self.public = self._balancer("public", plan.names.public_load_balancer, jobs)
        for family in plan.egress.balanced:
            self.outbound_pool_ids[family] = _part_id(public, f"backendAddressPools/outbound-ipv{family}")
        if address:
            self.api_pool_ids.append(_part_id(public, f"backendAddressPools/{_POOL}"))
        previous: list[pulumi.Resource] = []
        # Resources of their own, so that one that is no longer wanted goes after its NIC has let go of it.
        for slot in plan.masters.slots if address and plan.access.ssh_sources else ():
            rule = network.InboundNatRule(
                self._named(f"ssh-{slot.index}"),
                resource_group_name=self._network.group.name,
                load_balancer_name=public.name,
                inbound_nat_rule_name=f"ssh-{slot.index}",
                frontend_ip_configuration=network.SubResourceArgs(id=_part_id(public, "frontendIPConfigurations/api")),
                protocol=network.TransportProtocol.TCP,
                frontend_port=SSH_PORTS[slot.index],
                backend_port=22,
                opts=self._options(depends_on=previous),
            )
            self.ssh_rule_ids[slot.index], previous = rule.id, [rule]

    def _outbound(self, family: int) -> dict[str, list[Any]]:
        egress, name = self._plan.egress, f"outbound-ipv{family}"
        addresses = enumerate(self._network.egress_addresses[family])
        frontends = {f"{name}-{index}": address for index, address in addresses}
        rule = network.OutboundRuleArgs(
            name=name,
            protocol=network.LoadBalancerOutboundRuleProtocol.ALL,
            frontend_ip_configurations=[_own(f"frontendIPConfigurations/{frontend}") for frontend in frontends],
            backend_address_pool=_own(f"backendAddressPools/{name}"),
            allocated_outbound_ports=egress.ports,
            idle_timeout_in_minutes=egress.idle_minutes,
            enable_tcp_reset=True,
        )
        return {
            "frontend_ip_configurations": [_public_frontend(*item) for item in frontends.items()],
            "backend_address_pools": [network.BackendAddressPoolArgs(name=name)],
            "outbound_rules": [rule],
        }

    def _balancer(self, kind: str, name: str, jobs: Sequence[dict[str, list[Any]]]) -> network.LoadBalancer:
        parts: dict[str, Any] = {
            key: [part for job in jobs for part in job.get(key, ())] for job in jobs for key in job
        }
        return network.LoadBalancer(
            self._named(kind),
            load_balancer_name=name,
            sku=network.LoadBalancerSkuArgs(name=network.LoadBalancerSkuName.STANDARD),
            **parts,
            **self._placed(self._network.group.name),
            # Azure lists each NIC here once it has joined, and a refresh takes that for an input.
            opts=self._options(
                depends_on=self._network.ready, ignore_changes=["backendAddressPools[*].loadBalancerBackendAddresses"]
            ),
        )


def _frontend_zones(plan: Plan, live: LiveCluster) -> list[str]:
    """The masters' zones, so that the address outlives any one. A frontend that exists keeps its own for good."""
    zones = list(plan.masters.machine.zones)
    if len(zones) < 2:
        return []
    present = live.internal_api_zones()
    return zones if present is None or sorted(present) == zones else present


def _api(plan: Plan, frontend: network.FrontendIPConfigurationArgs, port: int) -> dict[str, list[Any]]:
    probe = network.ProbeArgs(
        name="api",
        protocol=network.ProbeProtocol.HTTPS,
        port=API_PORT,
        # Only Secrets need Key Vault, so its outage must not take every API server out.
        request_path="/readyz?exclude=kms-providers" if plan.identity.encryption.kms else "/readyz",
        interval_in_seconds=5,
        probe_threshold=1,
    )
    rule = network.LoadBalancingRuleArgs(
        name="api",
        protocol=network.TransportProtocol.TCP,
        frontend_port=port,
        backend_port=API_PORT,
        frontend_ip_configuration=_own("frontendIPConfigurations/api"),
        backend_address_pool=_own(f"backendAddressPools/{_POOL}"),
        probe=_own("probes/api"),
        # Watches are quiet for long stretches, and must hear of it when they are cut.
        idle_timeout_in_minutes=30,
        enable_tcp_reset=True,
        disable_outbound_snat=True if port == PUBLIC_API_PORT else None,
    )
    return {
        "frontend_ip_configurations": [frontend],
        "backend_address_pools": [network.BackendAddressPoolArgs(name=_POOL)],
        "probes": [probe],
        "load_balancing_rules": [rule],
    }


def _public_frontend(name: str, address: network.PublicIPAddress) -> network.FrontendIPConfigurationArgs:
    return network.FrontendIPConfigurationArgs(name=name, public_ip_address=network.PublicIPAddressArgs(id=address.id))


def _own(path: str) -> network.SubResourceArgs:
    return network.SubResourceArgs(id=f"$self/{path}")


def _part_id(balancer: network.LoadBalancer, path: str) -> pulumi.Output[str]:
    return pulumi.Output.concat(balancer.id, f"/{path}")
