"""The masters. Each is a slot: a NIC and an etcd disk that last, and a VM that may be replaced."""

from dataclasses import asdict

import pulumi
from pulumi_azure_native import compute, network

from kubewright.plan.names import digest
from kubewright.plan.types import Plan, Slot
from kubewright.render.bundles import converge_bundle
from kubewright.render.delivery import custom_data, encoded
from kubewright.render.host_files import ETCD_LUN

from .identity import Identity
from .live import LiveCluster
from .load_balancer import ApiLoadBalancers
from .machine import boot_diagnostics, image_reference, linux_configuration
from .network import Network
from .part import Part
from .pki import Pki
from .state import State
from .step import Step, own_seat

# The provider would plan these as updates, which Azure refuses for a running VM.
_FIXED_AT_CREATION = [
    "osProfile.adminUsername",
    "osProfile.linuxConfiguration",
    "storageProfile.imageReference",
    "storageProfile.osDisk",
]


class Masters(Part):
    def __init__(
        self,
        name: str,
        plan: Plan,
        parent: pulumi.Resource,
        *,
        live: LiveCluster,
        node_group: pulumi.Input[str],
        state: State,
        cluster_network: Network,
        balancers: ApiLoadBalancers,
        identity: Identity,
        pki: Pki,
    ) -> None:
        super().__init__(name, plan, parent)
        self._machine = plan.masters.machine
        self._node_group = node_group
        self._identity = identity.identity
        self._availability_set = compute.AvailabilitySet(
            name,
            availability_set_name=plan.names.availability_set,
            sku=compute.SkuArgs(name="Aligned"),
            platform_fault_domain_count=plan.masters.fault_domains,
            platform_update_domain_count=plan.masters.update_domains,
            **self._placed(node_group),
            opts=self._options(),
        )
        # Any change to a slot, a resize say, must pass through its converge before the next slot is touched.
        slot_settings = digest([asdict(self._machine), asdict(plan.access), plan.masters.etcd_disk_size_gb])
        self.steps: list[Step] = []
        for slot in plan.masters.slots:
            previous: list[pulumi.Resource] = [step.command for step in self.steps[-1:]]
            # With nothing to lose yet, the VMs are created side by side and only their joins wait for each other.
            gate = previous if live.may_exist else []
            nic = self._nic(slot, cluster_network, balancers, gate)
            vm = self._vm(slot, nic, self._etcd_disk(slot, state, gate), gate)
            step = Step(
                self._named(f"converge-{slot.index}"),
                plan,
                self,
                seat=own_seat(live, slot, "converge"),
                bundle=converge_bundle(plan, slot),
                after=[vm, *previous, *identity.assignments],
                triggers=[slot_settings, vm.vm_id],
                secrets=pulumi.Output.from_input({"files": pki.master_files(slot)}),
            )
            self.steps.append(step)
        self.register_outputs({})

    def _nic(
        self, slot: Slot, cluster_network: Network, balancers: ApiLoadBalancers, after: list[pulumi.Resource]
    ) -> network.NetworkInterface:
        configuration = network.NetworkInterfaceIPConfigurationArgs(
            name="primary",
            primary=True,
            subnet=network.SubnetArgs(id=cluster_network.master_subnet.id),
            private_ip_allocation_method=network.IPAllocationMethod.STATIC,
            private_ip_address=str(slot.address),
            load_balancer_backend_address_pools=[
                network.BackendAddressPoolArgs(id=pool) for pool in balancers.backend_pool_ids
            ],
        )
        return network.NetworkInterface(
            self._named(str(slot.index)),
            network_interface_name=f"{slot.name}-nic",
            ip_configurations=[configuration],
            enable_ip_forwarding=True,
            enable_accelerated_networking=self._machine.accelerated_networking,
            **self._placed(self._node_group),
            opts=self._options(depends_on=after),
        )

    def _etcd_disk(self, slot: Slot, state: State, after: list[pulumi.Resource]) -> compute.Disk:
        return compute.Disk(
            self._named(f"{slot.index}-etcd"),
            disk_name=f"{slot.name}-etcddisk",
            creation_data=compute.CreationDataArgs(create_option=compute.DiskCreateOption.EMPTY),
            disk_size_gb=self._plan.masters.etcd_disk_size_gb,
            sku=compute.DiskSkuArgs(name=self._machine.disk_type),
            network_access_policy=compute.NetworkAccessPolicy.DENY_ALL,
            **self._placed(state.group.name),
            opts=self._options(depends_on=after),
        )

    def _vm(
        self, slot: Slot, nic: network.NetworkInterface, disk: compute.Disk, after: list[pulumi.Resource]
    ) -> compute.VirtualMachine:
        machine, access = self._machine, self._plan.access
        os_disk = compute.OSDiskArgs(
            name=f"{slot.name}-osdisk",
            create_option=compute.DiskCreateOptionTypes.FROM_IMAGE,
            delete_option=compute.DiskDeleteOptionTypes.DELETE,
            caching=compute.CachingTypes(machine.os_disk_caching),
            disk_size_gb=machine.os_disk_size_gb,
            managed_disk=compute.ManagedDiskParametersArgs(storage_account_type=machine.disk_type),
        )
        etcd_disk = compute.DataDiskArgs(
            lun=ETCD_LUN,
            create_option=compute.DiskCreateOptionTypes.ATTACH,
            delete_option=compute.DiskDeleteOptionTypes.DETACH,
            # etcd's fsync must mean that the data is stored.
            caching=compute.CachingTypes.NONE,
            managed_disk=compute.ManagedDiskParametersArgs(id=disk.id),
        )
        os_profile = compute.OSProfileArgs(
            computer_name=slot.name,
            admin_username=self._from_model(access.admin),
            linux_configuration=self._from_model(linux_configuration(access)),
            custom_data=self._from_model(encoded(custom_data(self._plan, machine))),
        )
        return compute.VirtualMachine(
            self._named(str(slot.index)),
            vm_name=slot.name,
            availability_set=compute.SubResourceArgs(id=self._availability_set.id),
            hardware_profile=compute.HardwareProfileArgs(vm_size=machine.size),
            identity=compute.VirtualMachineIdentityArgs(
                type=compute.ResourceIdentityType.USER_ASSIGNED, user_assigned_identities=[self._identity.id]
            ),
            network_profile=compute.NetworkProfileArgs(
                network_interfaces=[compute.NetworkInterfaceReferenceArgs(id=nic.id, primary=True)]
            ),
            os_profile=os_profile,
            storage_profile=compute.StorageProfileArgs(
                image_reference=image_reference(machine), os_disk=os_disk, data_disks=[etcd_disk]
            ),
            diagnostics_profile=boot_diagnostics(),
            **self._placed(self._node_group, machine.tags),
            opts=self._options(
                depends_on=after,
                # Custom data serves the first boot only. Later changes arrive through converge.
                ignore_changes=["osProfile.customData"],
                replace_on_changes=_FIXED_AT_CREATION,
                delete_before_replace=True,
            ),
        )
