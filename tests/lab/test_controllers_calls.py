"""The calls of the real cloud controller, disk driver and autoscaler, as their sources make them."""

import json

import pytest

from kubewright.lab import cloud
from kubewright.lab.azure.network.topology import balancing_rules, ports
from kubewright.lab.faults import Fault
from kubewright.lab.services.identity.tokens import issue_token
from kubewright.lab.services.resource_manager import answer_resource_manager
from kubewright.lab.services.run_action import RunActions
from tests.lab.azure_fixture import COMPUTE, NETWORK, SUBNET, VM, VNET
from tests.support.calls import request
from tests.support.lab import eventually

BALANCER = f"{NETWORK}/loadBalancers/services"
POOL = f"{BALANCER}/backendAddressPools/nodes"
SCALE_SET = f"{COMPUTE}/virtualMachineScaleSets/set"
INSTANCE = f"{SCALE_SET}/virtualMachines/9"
DISK = f"{COMPUTE}/disks/volume"


def send(azure, method, path, body=None, principal=cloud.OPERATOR, **headers):
    """Follows an operation to its end, as the SDKs do. Returns the first answer's body, or an error's code."""
    token = issue_token(principal, cloud.RESOURCE_MANAGER_AUDIENCE)
    headers |= {"Authorization": f"Bearer {token}", "Content-Type": "application/json"}
    asked = request(method, path, headers, json.dumps(body).encode())
    response = answer_resource_manager(azure.manager, RunActions(azure.manager.context), asked)
    answer = json.loads(response.body or "null")
    if response.status >= 400:
        return answer["error"]["code"]
    if method != "GET":
        address = response.headers["Azure-AsyncOperation"].partition(cloud.RESOURCE_MANAGER_HOST)[2].partition("?")[0]

        def ended():
            status = send(azure, "GET", address)
            assert status["status"] != "InProgress"
            return status

        return eventually(ended, 30).get("error", {}).get("code", answer)
    return answer


def members(*addresses, vnet=VNET):
    listed = [{"name": f"node-{n}", "properties": {"ipAddress": address}} for n, address in enumerate(addresses)]
    return {
        "properties": {"loadBalancerBackendAddresses": listed, **({"virtualNetwork": {"id": vnet}} if vnet else {})}
    }


@pytest.fixture
def balancer(azure):
    rule = {"protocol": "Tcp", "frontendPort": 80, "backendPort": 80, "enableFloatingIP": True}
    rule |= {
        "frontendIPConfiguration": {"id": f"{BALANCER}/frontendIPConfigurations/f"},
        "backendAddressPool": {"id": POOL},
    }
    azure.vm()
    azure.put(
        BALANCER,
        {"sku": {"name": "Standard"}},
        frontendIPConfigurations=[{"name": "f", "properties": {"subnet": {"id": SUBNET}}}],
        backendAddressPools=[{"name": "nodes"}],
        loadBalancingRules=[{"name": "r", "properties": rule}],
    )


def test_a_pool_of_addresses_is_written_by_itself_and_decides_who_gets_the_traffic(azure, balancer):
    def is_served():
        (port,) = ports(azure.store, VNET.lower())
        (rule,) = balancing_rules(azure.store, VNET.lower(), [port])
        return rule.floats and rule.holds(port)

    assert not is_served()
    assert send(azure, "PUT", POOL, members("10.0.1.4"))["id"] == POOL
    assert is_served()
    assert send(azure, "PUT", POOL, members("10.0.1.4", vnet=None)) == "InvalidRequestFormat"
    assert send(azure, "PUT", POOL, members("10.9.1.4")) == "InvalidRequestFormat"
    assert is_served()
    send(azure, "PUT", POOL, members())
    assert not is_served()


@pytest.mark.parametrize("path", [BALANCER, POOL])
def test_an_answer_can_be_sent_back_until_somebody_else_has_written(azure, balancer, path):
    read = send(azure, "GET", path)
    assert send(azure, "PUT", path, read, **{"If-Match": read["etag"]})["id"] == path
    send(azure, "PUT", POOL, members("10.0.1.4"))
    assert send(azure, "PUT", path, read, **{"If-Match": read["etag"]}) == "PreconditionFailed"


def test_a_write_that_fails_after_it_was_accepted_says_so_in_its_operation(azure, scale_set):
    azure.manager.context.faults.add(Fault("failed-allocation", "standard_d2s_v5"))
    assert send(azure, "PUT", SCALE_SET, {"location": "westeurope", "sku": {"capacity": 2}}) == "AllocationFailed"


def test_the_zones_are_open_to_whoever_has_a_role_and_the_endpoints_to_all(azure):
    provider = f"/subscriptions/{cloud.SUBSCRIPTION}/providers/Microsoft.Compute"
    assert send(azure, "GET", provider, principal="a stranger") == "AuthorizationFailed"
    (kind,) = send(azure, "GET", provider)["resourceTypes"]
    assert kind["zoneMappings"] == [{"location": "westeurope", "zones": ["1", "2", "3"]}]
    unsigned = answer_resource_manager(azure.manager, None, request("GET", "/metadata/endpoints", {}))
    assert [each["name"] for each in json.loads(unsigned.body)] == [cloud.NAME]


@pytest.fixture
def scale_set(azure):
    azure.vm()
    given = azure.store.get(VM)["properties"]
    system = {key: value for key, value in given["osProfile"].items() if key != "computerName"}
    nic = {"name": "nic", "properties": {"ipConfigurations": [{"name": "a", "properties": {"subnet": {"id": SUBNET}}}]}}
    profile = {
        "osProfile": system | {"computerNamePrefix": "set"},
        "storageProfile": given["storageProfile"],
        "networkProfile": {"networkInterfaceConfigurations": [nic]},
    }
    azure.put(
        SCALE_SET,
        {"sku": {"name": "Standard_D2s_v5", "capacity": 1}},
        orchestrationMode="Uniform",
        upgradePolicy={"mode": "Manual"},
        overprovision=False,
        virtualMachineProfile=profile,
    )
    azure.put(DISK, creationData={"createOption": "Empty"}, diskSizeGB=1)


def with_disk(**settings):
    disk = {"lun": 0, "createOption": "Attach", "managedDisk": {"id": DISK}, **settings}
    return {"properties": {"storageProfile": {"dataDisks": [disk]}}}


@pytest.mark.parametrize(("holder", "other"), [(INSTANCE, VM), (VM, INSTANCE)])
def test_a_disk_is_attached_to_one_machine_by_a_write_of_the_disks_alone(azure, scale_set, holder, other):
    assert send(azure, "PUT", holder, with_disk())["properties"]["osProfile"]["adminUsername"] == "azureuser"
    assert send(azure, "GET", DISK)["managedBy"] == holder
    assert send(azure, "PUT", other, with_disk()) == "OperationNotAllowed"
    assert send(azure, "DELETE", DISK) == "OperationNotAllowed"
    send(azure, "PUT", holder, with_disk(toBeDetached=True))
    assert "managedBy" not in send(azure, "GET", DISK)
    assert not send(azure, "GET", SCALE_SET)["properties"]["virtualMachineProfile"]["storageProfile"]["dataDisks"]


def test_a_set_grows_by_a_write_of_its_sku_alone_and_no_write_makes_an_instance(azure, scale_set):
    assert send(azure, "PUT", f"{SCALE_SET}/virtualMachines/10", with_disk() | {"location": "westeurope"}) == "NotFound"
    send(azure, "PUT", SCALE_SET, {"location": "westeurope", "sku": {"name": "Standard_D2s_v5", "capacity": 2}})
    assert len(send(azure, "GET", f"{SCALE_SET}/virtualMachines")["value"]) == 2
