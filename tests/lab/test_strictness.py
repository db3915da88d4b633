"""The lab's Azure refuses what Azure refuses."""

import pytest

from kubewright.lab.azure.errors import AzureError
from kubewright.lab.azure.hardware import Outcome
from kubewright.lab.world.provisioning import refuse_foreign_endpoints
from tests.lab.azure_fixture import GROUP, NETWORK, SUBNET, VM, VNET, refusal

COMMAND = f"{VM}/runCommands/step"


@pytest.mark.parametrize(
    ("address", "code"),
    [
        ("10.0.1.3", "PrivateIPAddressInReservedRange"),
        ("10.0.1.7", "PrivateIPAddressInReservedRange"),
        ("10.0.2.4", "PrivateIPAddressNotInSubnet"),
        ("10.0.1.4", "PrivateIPAddressInUse"),
    ],
)
def test_a_reserved_foreign_or_used_address_is_refused(azure, address, code):
    azure.nic("dynamic")
    assert refusal(azure.nic, "static", address) == code


def test_dynamic_addresses_are_the_lowest_free_and_run_out(azure):
    azure.nic("static", "10.0.1.5")
    given = [azure.nic(name)["properties"]["ipConfigurations"][0]["properties"]["privateIPAddress"] for name in "aba"]
    assert given == ["10.0.1.4", "10.0.1.6", "10.0.1.4"]
    assert refusal(azure.nic, "c") == "SubnetIsFull"


def test_a_body_is_checked_against_microsofts_models(azure):
    assert refusal(azure.put, SUBNET, addressPrefx="10.0.1.0/24") == "InvalidRequestContent"
    assert refusal(azure.put, SUBNET, addressPrefix=24) == "InvalidRequestContent"
    assert refusal(azure.put, f"{NETWORK}/publicIPAddresses/ip", publicIPAllocationMethod="Fixed") == "InvalidParameter"


def test_what_does_not_exist_or_is_not_modelled_is_an_error(azure):
    assert refusal(azure.nic, "nic", subnet=f"{VNET}/subnets/none") == "InvalidResourceReference"
    assert refusal(azure.put, f"{NETWORK}/azureFirewalls/wall") == "NotModelledByLab"
    assert refusal(azure.manager.get, VM.replace("/g/", "/other/")) == "ResourceGroupNotFound"
    assert refusal(azure.manager.get, COMMAND) == "ParentResourceNotFound"


def test_what_is_in_use_cannot_be_deleted_but_goes_with_its_group(azure):
    azure.vm()
    assert refusal(azure.manager.delete, SUBNET) == "InUseSubnetCannotBeDeleted"
    assert refusal(azure.manager.delete, f"{NETWORK}/networkInterfaces/nic") == "NicInUse"
    assert refusal(azure.put, SUBNET, addressPrefix="10.0.1.0/24") == "InUseSubnetCannotBeUpdated"
    azure.manager.delete(GROUP)
    assert azure.store.all() == []


def test_a_parents_list_is_the_whole_truth_and_a_refused_write_changes_nothing(azure):
    azure.nic("nic")
    assert refusal(azure.put, VNET, addressSpace={"addressPrefixes": ["10.0.0.0/8"]}) == "InUseSubnetCannotBeDeleted"
    assert azure.manager.get(VNET)["properties"]["addressSpace"]["addressPrefixes"] == ["10.0.0.0/16"]
    table = azure.put(f"{NETWORK}/routeTables/table")["id"]
    azure.put(f"{table}/routes/theirs", addressPrefix="10.1.0.0/24", nextHopType="None")
    assert azure.put(table, routes=[])["properties"]["routes"] == []


def test_a_vm_keeps_its_custom_data_to_itself_and_for_good(azure):
    assert refusal(azure.vm, b"x" * 65536) == "InvalidParameter"
    assert "customData" not in azure.vm(b"x" * 65535)["properties"]["osProfile"]
    assert refusal(azure.vm, b"y") == "PropertyChangeNotAllowed"
    assert refusal(azure.vm, b"x" * 65535, sku="server-gen1") == "PropertyChangeNotAllowed"


def test_a_vm_must_suit_its_size_and_have_an_allowed_admin(azure):
    assert refusal(azure.vm, size="Standard_D2_v3") == "BadRequest"
    assert refusal(azure.vm, size="Standard_D2_v5") == "VMSizeDoesntSupportPremiumStorage"
    assert refusal(azure.vm, admin="admin") == "InvalidParameter"


def test_a_failed_script_is_a_success_unless_told_otherwise_and_its_output_is_cut(azure):
    azure.vm()
    azure.hardware.outcome = Outcome(3, "start" + "x" * 5000)
    assert azure.put(COMMAND, source={"script": "a"})["properties"]["provisioningState"] == "Succeeded"
    assert azure.manager.get(COMMAND, instance_view=True)["properties"]["instanceView"]["output"] == "x" * 4096
    with pytest.raises(AzureError) as failure:
        azure.put(COMMAND, source={"script": "a"}, treatFailureAsDeploymentFailure=True)
    assert failure.value.accepted
    assert azure.manager.get(COMMAND)["properties"]["provisioningState"] == "Failed"


def test_a_script_does_not_run_again_for_protected_parameters_alone_and_they_are_never_shown(azure):
    azure.vm()
    for secret in ("first-secret", "second-secret"):
        azure.put(COMMAND, source={"script": "a"}, protectedParameters=[{"name": "KEY", "value": secret}])
    assert azure.hardware.runs == 1
    assert "-secret" not in str([azure.manager.get(COMMAND), azure.store.as_received()])


def test_a_run_command_needs_a_running_vm(azure):
    azure.vm()
    azure.put(COMMAND, source={"script": "a"})
    azure.manager.set_power(VM, False)
    assert refusal(azure.put, COMMAND, source={"script": "b"}) == "OperationNotAllowed"
    assert refusal(azure.manager.delete, COMMAND) == "OperationNotAllowed"


@pytest.mark.parametrize("text", ['"https://dl.k8s.io/x"', '"https://management.azure.com"', '"http://169.254.1.1/"'])
def test_a_document_that_names_an_outside_endpoint_is_refused(text):
    refuse_foreign_endpoints("It", '"https://mirror.lab.test/files/dl.k8s.io/x" "http://127.0.0.1:1/"')
    assert refusal(refuse_foreign_endpoints, "It", text) == "ForeignEndpointRefusedByLab"
