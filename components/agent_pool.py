"""One generation of a pool: a scale set that is never edited, and the token with which its nodes join."""

import pulumi
import pulumi_random as random
from pulumi_azure_native import compute

from kubewright.plan.types import Plan, Pool
from kubewright.render.delivery import custom_data, encoded, extension_script

from .machine import boot_diagnostics, image_reference, linux_configuration
from .network import Network
from .part import Part

# A changed pool has another name. `retire` keeps the capacity and the tags, since a PUT would send stale ones.
_NEVER_EDITED = ["sku", "tags", "virtualMachineProfile", "upgradePolicy", "overprovision", "singlePlacementGroup"]


class AgentPool(Part):
    def __init__(self, name: str, plan: Plan, parent: pulumi.Resource, *, pool: Pool) -> None:
        super().__init__(name, plan, parent)
        self.pool = pool
        token = random.RandomPassword(name, length=16, upper=False, special=False, opts=self._options())
        self.token_secret = token.result

    def create_scale_set(
        self,
        node_group: pulumi.Input[str],
        cluster_network: Network,
        ca_certificate: pulumi.Output[str],
        admitted: pulumi.Resource,
    ) -> compute.VirtualMachineScaleSet:
        """Apart from the constructor, because the token must be registered in between."""
        pool, machine = self.pool, self.pool.machine
        profile = compute.VirtualMachineScaleSetVMProfileArgs(
            os_profile=self._os_profile(),
            storage_profile=self._storage_profile(),
            network_profile=self._network_profile(cluster_network),
            extension_profile=self._extension_profile(ca_certificate),
            diagnostics_profile=boot_diagnostics(),
        )
        scale_set = compute.VirtualMachineScaleSet(
            self._prefix,
            vm_scale_set_name=pool.scale_set,
            sku=compute.SkuArgs(name=machine.size, tier="Standard", capacity=pool.count),
            orchestration_mode=compute.OrchestrationMode.UNIFORM,
            upgrade_policy=compute.UpgradePolicyArgs(mode=compute.UpgradeMode.MANUAL),
            # Spare VMs would join the cluster and vanish.
            overprovision=False,
            single_placement_group=False,
            virtual_machine_profile=profile,
            **self._placed(node_group, machine.tags),
            opts=self._options(depends_on=[admitted], ignore_changes=_NEVER_EDITED),
        )
        self.register_outputs({})
        return scale_set

    def _os_profile(self) -> compute.VirtualMachineScaleSetOSProfileArgs:
        return compute.VirtualMachineScaleSetOSProfileArgs(
            computer_name_prefix=self.pool.scale_set,
            admin_username=self._from_model(self._plan.access.admin),
            linux_configuration=self._from_model(linux_configuration(self._plan.access)),
            custom_data=self._from_model(encoded(custom_data(self._plan, self.pool.machine))),
        )

    def _storage_profile(self) -> compute.VirtualMachineScaleSetStorageProfileArgs:
        machine = self.pool.machine
        disk = compute.VirtualMachineScaleSetOSDiskArgs(
            create_option=compute.DiskCreateOptionTypes.FROM_IMAGE,
            caching=compute.CachingTypes(machine.os_disk_caching),
            disk_size_gb=machine.os_disk_size_gb,
            managed_disk=compute.VirtualMachineScaleSetManagedDiskParametersArgs(
                storage_account_type=machine.disk_type
            ),
        )
        return compute.VirtualMachineScaleSetStorageProfileArgs(image_reference=image_reference(machine), os_disk=disk)

    def _network_profile(self, cluster_network: Network) -> compute.VirtualMachineScaleSetNetworkProfileArgs:
        address = compute.VirtualMachineScaleSetIPConfigurationArgs(
            name="primary", primary=True, subnet=compute.ApiEntityReferenceArgs(id=cluster_network.agent_subnet.id)
        )
        nic = compute.VirtualMachineScaleSetNetworkConfigurationArgs(
            name="primary",
            primary=True,
            ip_configurations=[address],
            enable_ip_forwarding=True,
            enable_accelerated_networking=self.pool.machine.accelerated_networking,
        )
        return compute.VirtualMachineScaleSetNetworkProfileArgs(network_interface_configurations=[nic])

    def _extension_profile(self, ca: pulumi.Output[str]) -> compute.VirtualMachineScaleSetExtensionProfileArgs:
        script = pulumi.Output.all(ca, self.token_secret).apply(
            lambda given: extension_script(self._plan, self.pool, given[0], given[1])
        )
        extension = compute.VirtualMachineScaleSetExtensionArgs(
            name="join",
            publisher="Microsoft.Azure.Extensions",
            type="CustomScript",
            type_handler_version="2.1",
            auto_upgrade_minor_version=True,
            # A failed PUT would be repeated unchanged, which reruns nothing. `retire` reads each instance's result.
            suppress_failures=True,
            protected_settings=pulumi.Output.secret({"script": script}),
        )
        return compute.VirtualMachineScaleSetExtensionProfileArgs(extensions=[extension])
