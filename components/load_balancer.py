"""The API's load balancers: an internal one for agents and, unless the cluster is private, a public one."""

import pulumi
from pulumi_azure_native import network

from kubewright.plan.types import API_PORT, PUBLIC_API_PORT, Plan

from .addressing import allocation, real_address
from .live import LiveCluster
from .network import Network
from .part import Part

_POOL = "masters"


class ApiLoadBalancers(Part):
    def __init__(
        self, name: str, plan: Plan, parent: pulumi.Resource, *, live: LiveCluster, cluster_network: Network
    ) -> None:
        super().__init__(name, plan, parent)
        self._network = cluster_network
        internal = network.FrontendIPConfigurationArgs(
            name="api",
            subnet=network.SubnetArgs(id=cluster_network.master_subnet_id),
            **allocation(plan.addresses.internal_api),
        )
        balancers = [self._balancer("internal", plan.names.internal_load_balancer, internal, API_PORT)]
        if address := cluster_network.api_address:
            public = network.FrontendIPConfigurationArgs(
                name="api", public_ip_address=network.PublicIPAddressArgs(id=address.id)
            )
            balancers.append(self._balancer("public", plan.names.public_load_balancer, public, PUBLIC_API_PORT))
        self.backend_pool_ids = [pulumi.Output.concat(one.id, f"/backendAddressPools/{_POOL}") for one in balancers]
        self.internal_address = real_address(
            plan.addresses.internal_api, live.internal_api_address, balancers[0].frontend_ip_configurations
        )
        self.register_outputs({})

    def _balancer(
        self, kind: str, name: str, frontend: network.FrontendIPConfigurationArgs, port: int
    ) -> network.LoadBalancer:
        probe = network.ProbeArgs(
            name="api",
            protocol=network.ProbeProtocol.HTTPS,
            port=API_PORT,
            request_path="/readyz",
            interval_in_seconds=5,
            probe_threshold=1,
        )
        rule = network.LoadBalancingRuleArgs(
            name="api",
            protocol=network.TransportProtocol.TCP,
            frontend_port=port,
            backend_port=API_PORT,
            frontend_ip_configuration=network.SubResourceArgs(id="$self/frontendIPConfigurations/api"),
            backend_address_pool=network.SubResourceArgs(id=f"$self/backendAddressPools/{_POOL}"),
            probe=network.SubResourceArgs(id="$self/probes/api"),
            # Watches are quiet for long stretches, and must hear of it when they are cut.
            idle_timeout_in_minutes=30,
            enable_tcp_reset=True,
            disable_outbound_snat=True if kind == "public" else None,
        )
        return network.LoadBalancer(
            self._named(kind),
            load_balancer_name=name,
            sku=network.LoadBalancerSkuArgs(name=network.LoadBalancerSkuName.STANDARD),
            frontend_ip_configurations=[frontend],
            backend_address_pools=[network.BackendAddressPoolArgs(name=_POOL)],
            probes=[probe],
            load_balancing_rules=[rule],
            **self._placed(self._network.group.name),
            opts=self._options(depends_on=self._network.ready),
        )
