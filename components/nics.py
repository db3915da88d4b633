"""How each kind of machine is attached to the network."""

from ipaddress import IPv4Address
from typing import Any

import pulumi
from pulumi_azure_native import compute, network

from kubewright.plan.types import Jumpbox, Machine, Plan, Pool, Slot

from .addressing import allocation
from .load_balancer import LoadBalancers
from .network import Network


class Nics:
    """The network settings of each kind of machine. The methods for single VMs return a NIC's arguments."""

    def __init__(self, plan: Plan, cluster_network: Network, balancers: LoadBalancers) -> None:
        self._plan = plan
        self._network = cluster_network
        self._balancers = balancers
        self._has_ipv6 = 6 in plan.pod_network.families
        self._dns_servers = [plan.host.dns_server] if plan.host.dns_server else None

    def subnet_id(self, pool: Pool) -> pulumi.Input[str]:
        return self._network.subnet_id(pool)

    def of_master(self, slot: Slot) -> dict[str, Any]:
        rule = self._balancers.ssh_rule_ids.get(slot.index)
        primary = allocation(slot.address) | {
            "load_balancer_inbound_nat_rules": None if rule is None else [network.InboundNatRuleArgs(id=rule)]
        }
        machine, subnet = self._plan.masters.machine, self._network.master_subnet_id
        return self._nic(machine, subnet, primary, self._balancers.api_pool_ids, slot.first_pod_address)

    def of_agent(self, pool: Pool) -> dict[str, Any]:
        return self._nic(pool.machine, self._network.subnet_id(pool), {}, list(pool.machine.backend_pools))

    def of_jumpbox(self, jumpbox: Jumpbox, public_address: pulumi.Input[str] | None) -> dict[str, Any]:
        primary = allocation(jumpbox.address) | {
            "public_ip_address": None if public_address is None else network.PublicIPAddressArgs(id=public_address)
        }
        return self._nic(jumpbox.machine, self._network.master_subnet_id, primary, []) | {"enable_ip_forwarding": False}

    def of_scale_set(self, pool: Pool) -> compute.VirtualMachineScaleSetNetworkProfileArgs:
        machine, group = pool.machine, self._network.nic_security_group

        def address(name: str, pools: list[Any], **settings: Any) -> compute.VirtualMachineScaleSetIPConfigurationArgs:
            return compute.VirtualMachineScaleSetIPConfigurationArgs(
                name=name,
                primary=name == "primary",
                subnet=compute.ApiEntityReferenceArgs(id=self._network.subnet_id(pool)),
                load_balancer_backend_address_pools=[compute.SubResourceArgs(id=one) for one in pools] or None,
                **settings,
            )

        public = machine.public_address and compute.VirtualMachineScaleSetPublicIPAddressConfigurationArgs(
            name="public", sku=compute.PublicIPAddressSkuArgs(name=compute.PublicIPAddressSkuName.STANDARD)
        )
        addresses = [
            address("primary", [*machine.backend_pools, *self._egress(4)], public_ip_address_configuration=public),
            *(address(f"pod-{index}", []) for index in range(1, machine.addresses)),
        ]
        if self._has_ipv6:
            addresses.append(address("ipv6", self._egress(6), private_ip_address_version=compute.IPVersion.I_PV6))
        nic = compute.VirtualMachineScaleSetNetworkConfigurationArgs(
            name="primary",
            primary=True,
            ip_configurations=addresses,
            network_security_group=None if group is None else compute.SubResourceArgs(id=group),
            dns_settings=compute.VirtualMachineScaleSetNetworkConfigurationDnsSettingsArgs(
                dns_servers=self._dns_servers
            )
            if self._dns_servers
            else None,
            enable_ip_forwarding=self._plan.pod_network.is_routed,
            enable_accelerated_networking=machine.accelerated_networking,
        )
        return compute.VirtualMachineScaleSetNetworkProfileArgs(network_interface_configurations=[nic])

    def _nic(
        self,
        machine: Machine,
        subnet: pulumi.Input[str],
        primary: dict[str, Any],
        backend_pools: list[Any],
        first_pod_address: IPv4Address | None = None,
    ) -> dict[str, Any]:
        def address(name: str, pools: list[Any], **settings: Any) -> network.NetworkInterfaceIPConfigurationArgs:
            return network.NetworkInterfaceIPConfigurationArgs(
                name=name,
                primary=name == "primary",
                subnet=network.SubnetArgs(id=subnet),
                load_balancer_backend_address_pools=[network.BackendAddressPoolArgs(id=one) for one in pools] or None,
                **settings,
            )

        addresses = [address("primary", [*backend_pools, *self._egress(4)], **primary)]
        for index in range(1, machine.addresses):
            addresses.append(
                address(f"pod-{index}", [], **allocation(first_pod_address and first_pod_address + index - 1))
            )
        if self._has_ipv6:
            addresses.append(address("ipv6", self._egress(6), private_ip_address_version=network.IPVersion.I_PV6))
        group, servers = self._network.nic_security_group, self._dns_servers
        return {
            "ip_configurations": addresses,
            "network_security_group": None if group is None else network.NetworkSecurityGroupArgs(id=group),
            "dns_settings": network.NetworkInterfaceDnsSettingsArgs(dns_servers=servers) if servers else None,
            "enable_ip_forwarding": self._plan.pod_network.is_routed,
            "enable_accelerated_networking": machine.accelerated_networking,
        }

    def _egress(self, family: int) -> list[Any]:
        return [pool for version, pool in self._balancers.outbound_pool_ids.items() if version == family]
