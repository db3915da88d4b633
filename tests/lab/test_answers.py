"""Where Azure and its provider answer otherwise than they were asked, and the seal around Azure's two addresses."""

import subprocess
import sys
from functools import partial

import pytest

from kubewright.lab.azure.compute.images import os_disk_size
from kubewright.lab.azure.documents import dig
from kubewright.lab.plugins.azure_native import AzureNative
from kubewright.lab.plugins.azure_types import GENERIC
from kubewright.lab.plugins.server import PluginError
from kubewright.lab.seal import why_machines_cannot_boot
from tests.lab.azure_fixture import COMPUTE, GROUP, NETWORK, VM, refusal

VM_TOKEN = "azure-native:compute:VirtualMachine"


class Direct:
    def __init__(self, manager):
        self.manager = manager

    def call(self, verb, *arguments):
        return getattr(self.manager, verb)(*arguments)


def test_a_deallocated_vm_hides_its_disks_size_and_type_and_a_refresh_copies_that_into_the_inputs(azure):
    assert dig(azure.vm(), "properties.storageProfile.osDisk.diskSizeGB") == 30
    provider = AzureNative(Direct(azure.manager))
    inputs = {"storageProfile": {"osDisk": {"managedDisk": {"storageAccountType": "Premium_LRS"}}}}
    outputs = provider.invoke(VM_TOKEN.replace(":Virtual", ":getVirtual"), {"resourceGroupName": "g", "vmName": "vm"})
    del outputs["id"]
    assert provider.read(VM_TOKEN, VM, inputs, outputs)[0] == inputs
    azure.manager.set_power(VM, False, deallocate=True)
    assert provider.read(VM_TOKEN, VM, inputs, outputs)[0] == {"storageProfile": {"osDisk": {"managedDisk": {}}}}


def test_a_back_reference_becomes_an_input_only_if_the_sdk_takes_it_as_one(azure):
    provider, standard = AzureNative(Direct(azure.manager)), {"sku": {"name": "Standard"}}
    address, nic = f"{NETWORK}/publicIPAddresses/out", f"{NETWORK}/networkInterfaces/nic"
    azure.put(address, standard, publicIPAllocationMethod="Static")
    azure.nic("nic", "10.0.1.4")
    tokens = {address: "azure-native:network:PublicIPAddress", nic: "azure-native:network:NetworkInterface"}
    before = {each: provider.read(token, each, {}, {})[1] for each, token in tokens.items()}
    gateway = azure.put(f"{NETWORK}/natGateways/out", standard, publicIpAddresses=[{"id": address}])
    azure.vm()
    assert provider.read(tokens[address], address, {}, before[address])[0] == {"natGateway": {"id": gateway["id"]}}
    inputs, outputs = provider.read(tokens[nic], nic, {}, before[nic])
    assert (inputs, outputs["virtualMachine"]) == ({}, {"id": VM})


def test_a_generic_resource_echoes_its_properties_in_a_preview_and_cannot_be_a_vaults_key(azure):
    provider = AzureNative(Direct(azure.manager))
    shared = {"resourceGroupName": "g", "resourceProviderNamespace": "Microsoft.KeyVault", "apiVersion": "2026-02-01"}
    settings = {"tenantId": "1ab00000-0000-4000-8000-000000000002", "sku": {"family": "A", "name": "standard"}}
    vault = {"parentResourcePath": "", "resourceType": "vaults", "resourceName": "own", "location": "westeurope"}
    assert provider.create(GENERIC, shared | vault | {"properties": settings})[0].startswith(GROUP)
    key = shared | {"parentResourcePath": "vaults/own", "resourceType": "keys", "resourceName": "a"}
    key["properties"] = {"kty": "RSA"}
    assert provider.preview(GENERIC, key)["properties"] == {"kty": "RSA"}
    with pytest.raises(PluginError, match=r"NoRegisteredProviderFound.*2024-03-01"):
        provider.create(GENERIC, key)


@pytest.mark.parametrize(("publisher", "size"), [("Canonical", 30), ("MicrosoftCBLMariner", 5), ("kinvolk", 35)])
def test_a_vm_gets_exactly_its_images_size(publisher, size):
    assert os_disk_size({"storageProfile": {"imageReference": {"publisher": publisher}}}) == size


@pytest.mark.parametrize(
    ("size", "code"), [("Standard_D2s_v6", "InvalidParameter"), ("Standard_D2ds_v5", "OperationNotAllowed")]
)
def test_a_resize_to_another_controller_or_to_a_local_disk_is_refused(azure, size, code):
    azure.vm()
    assert refusal(azure.vm, size=size) == code
    assert dig(azure.vm(size="Standard_D8s_v5"), "properties.hardwareProfile.vmSize") == "Standard_D8s_v5"


def test_an_old_sizes_disk_grows_only_while_its_vm_is_deallocated(azure):
    put_disk = partial(azure.put, f"{COMPUTE}/disks/data", creationData={"createOption": "Empty"})
    attached = {"lun": 0, "createOption": "Attach", "managedDisk": {"id": put_disk(diskSizeGB=8)["id"]}}
    azure.vm()
    stored = azure.store.get(VM)["properties"]
    stored["hardwareProfile"]["vmSize"], stored["storageProfile"]["dataDisks"] = "Standard_D4_v3", [attached]
    assert refusal(put_disk, diskSizeGB=16) == "OperationNotAllowed"
    azure.manager.set_power(VM, False, deallocate=True)
    assert put_disk(diskSizeGB=16)["properties"]["diskSizeGB"] == 16


@pytest.mark.booted
@pytest.mark.parametrize(
    ("setup", "named"),
    [
        ("true", None),
        ("ip link add out type veth peer name other", "the link out"),
        ("ip link set lo up && ip route add default dev lo", "a route to default"),
    ],
)
def test_azures_addresses_are_answered_only_where_no_link_or_route_leads_out(setup, named, cannot_run):
    if obstacle := why_machines_cannot_boot():
        cannot_run(obstacle)
    # The check comes before a VNet has anything, so nothing here listens or sends.
    check = "require_seal()" if named is None else "Fabric(None, None, 'vnet', None)"
    program = f"from kubewright.lab.world.fabric import Fabric, require_seal; {check}"
    command = ["unshare", "--net", "sh", "-c", f'{setup} && exec "$@"', "sh", sys.executable, "-c", program]
    result = subprocess.run(command, capture_output=True, text=True)
    assert (result.returncode == 0) if named is None else ("is not sealed" in result.stderr and named in result.stderr)
