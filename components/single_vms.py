"""The base of the components whose VMs are resources of their own: the masters, and availability-set pools."""

from collections.abc import Mapping, Sequence
from typing import Any

import pulumi
from pulumi_azure_native import compute, network

from kubewright.plan.types import Machine, Plan
from kubewright.render.delivery import custom_data, encoded

from .machine import capabilities, host_settings, image_reference, linux_configuration, os_disk_settings
from .network import Network
from .part import Part

# The provider would plan these as updates, which Azure refuses for a running VM.
_FIXED_AT_CREATION = [
    "additionalCapabilities",
    "osProfile.adminUsername",
    "osProfile.linuxConfiguration",
    "securityProfile",
    "storageProfile.imageReference",
    "storageProfile.osDisk",
]


class SingleVms(Part):
    def __init__(
        self, name: str, plan: Plan, parent: pulumi.Resource, machine: Machine, node_group: pulumi.Input[str]
    ) -> None:
        super().__init__(name, plan, parent)
        self._machine = machine
        self._node_group = node_group
        self._custom_data = encoded(custom_data(plan, machine))

    def _availability_set(self, name: str, fault_domains: int, update_domains: int) -> dict[str, Any]:
        """Returns the argument that puts a VM in it."""
        availability_set = compute.AvailabilitySet(
            self._prefix,
            availability_set_name=name,
            sku=compute.SkuArgs(name="Aligned"),
            platform_fault_domain_count=fault_domains,
            platform_update_domain_count=update_domains,
            **self._placed(self._node_group),
            opts=self._options(),
        )
        return {"availability_set": compute.SubResourceArgs(id=availability_set.id)}

    def _nic(
        self,
        index: int,
        vm_name: str,
        address: network.NetworkInterfaceIPConfigurationArgs,
        cluster_network: Network,
    ) -> network.NetworkInterface:
        group = cluster_network.nic_security_group
        return network.NetworkInterface(
            self._named(str(index)),
            network_interface_name=f"{vm_name}-nic",
            ip_configurations=[address],
            network_security_group=None if group is None else network.NetworkSecurityGroupArgs(id=group),
            enable_ip_forwarding=True,
            enable_accelerated_networking=self._machine.accelerated_networking,
            **self._placed(self._node_group),
            opts=self._options(),
        )

    def _vm(
        self,
        index: int,
        name: str,
        nic: network.NetworkInterface,
        data_disks: Sequence[compute.DataDiskArgs],
        arguments: Mapping[str, Any],
        *,
        after: Sequence[pulumi.Resource],
        ignored: Sequence[str] = (),
    ) -> compute.VirtualMachine:
        machine, access = self._machine, self._plan.access
        os_disk = compute.OSDiskArgs(
            name=f"{name}-osdisk",
            delete_option=compute.DiskDeleteOptionTypes.DELETE,
            managed_disk=compute.ManagedDiskParametersArgs(storage_account_type=machine.os_disk_type),
            **os_disk_settings(machine),
        )
        os_profile = compute.OSProfileArgs(
            computer_name=name,
            admin_username=self._from_model(access.admin),
            linux_configuration=self._from_model(linux_configuration(access)),
            custom_data=self._from_model(self._custom_data),
        )
        return compute.VirtualMachine(
            self._named(str(index)),
            vm_name=name,
            hardware_profile=compute.HardwareProfileArgs(vm_size=machine.size),
            network_profile=compute.NetworkProfileArgs(
                network_interfaces=[compute.NetworkInterfaceReferenceArgs(id=nic.id, primary=True)]
            ),
            os_profile=os_profile,
            storage_profile=compute.StorageProfileArgs(
                image_reference=image_reference(machine), os_disk=os_disk, data_disks=data_disks or None
            ),
            additional_capabilities=capabilities(machine),
            **host_settings(machine),
            **arguments,
            **self._placed(self._node_group, machine.tags),
            opts=self._options(
                depends_on=list(after),
                # Custom data serves the first boot only, and Azure refuses to change it.
                ignore_changes=["osProfile.customData", *ignored],
                replace_on_changes=_FIXED_AT_CREATION,
                delete_before_replace=True,
            ),
        )
