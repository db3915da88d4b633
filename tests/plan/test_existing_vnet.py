import json
from dataclasses import replace
from ipaddress import IPv4Network

import pytest

from kubewright.model.load import ModelSource
from kubewright.model.problems import ModelError
from kubewright.plan.network.existing_vnet import SubnetFacts, VnetFacts
from kubewright.render.network.cloud_provider import azure_json
from kubewright.review import review
from tests.support.models import full, model

NETWORK = "/subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/{}/providers/Microsoft.Network"
VNET, TABLE = NETWORK.format("corp") + "/virtualNetworks/vnet", NETWORK.format("routing") + "/routeTables/pods"
IN_VNET = {"M.vnetSubnetID": f"{VNET}/subnets/Masters", "A.vnetSubnetID": f"{VNET}/subnets/Agents"}
MASTERS = SubnetFacts(IPv4Network("192.168.21.0/24"), TABLE, has_egress=True)
AGENTS = SubnetFacts(IPv4Network("192.168.24.0/28"), TABLE, has_egress=True)


def planned(changes=None, agents=AGENTS, location="westeurope"):
    facts = location and VnetFacts({"masters": MASTERS, "agents": agents}, location)
    return review(ModelSource(overlay=model(IN_VNET | (changes or {}))), "westeurope", read_vnet=lambda _: facts).plan


def test_the_cloud_controller_is_pointed_at_the_owners_groups():
    config = json.loads(azure_json(planned()))
    keys = ("vnetResourceGroup", "vnetName", "subnetName", "routeTableResourceGroup", "routeTableName")
    assert [config[key] for key in keys] == ["corp", "vnet", "Agents", "routing", "pods"]


@pytest.mark.parametrize(("has_egress", "by_rule"), [(True, ()), (False, (4,))])
def test_a_borrowed_subnet_keeps_its_own_egress_or_gets_an_outbound_rule_and_never_a_gateway(has_egress, by_rule):
    egress = planned(agents=replace(AGENTS, has_egress=has_egress)).egress
    assert (egress.has_nat_gateway, egress.balanced) == (False, by_rule)


def test_no_address_is_guessed():
    assert [slot.address for slot in planned().masters.slots] == [None] * 3
    assert str(planned({"M.firstConsecutiveStaticIP": "192.168.21.10"}).masters.slots[2].address) == "192.168.21.12"


def test_a_pool_that_moves_to_another_subnet_is_replaced():
    moved = planned({"A.vnetSubnetID": None, "M.agentVnetSubnetID": IN_VNET["M.vnetSubnetID"]}).pools[0]
    assert (moved.existing_subnet, moved.set_name == planned().pools[0].set_name) == (IN_VNET["M.vnetSubnetID"], False)


@pytest.mark.parametrize(
    ("arguments", "path", "words"),
    [
        (
            {"changes": {"M.firstConsecutiveStaticIP": "192.168.15.10"}},
            "M.firstConsecutiveStaticIP",
            "is 192.168.21.0/24",
        ),
        ({"changes": {"K.serviceCidr": "192.168.24.0/22"}}, "K.serviceCidr", "overlaps the subnet 192.168.24.0/28"),
        ({"changes": {"A.count": 6}}, "A.vnetSubnetID", "has 11 addresses"),
        ({"changes": {"A.vnetSubnetID": None}}, "A.vnetSubnetID", "in the masters' VNet"),
        ({"changes": {"M.vnetSubnetID": None}}, "M.vnetSubnetID", "the masters must be too"),
        ({"changes": {"A.vnetSubnetID": f"{VNET}/subnets/Agent"}}, "A.vnetSubnetID", "agents, masters"),
        ({"changes": {"M.vnetCidr": "192.168.21.0/24"}}, "M.vnetCidr", "A subnet is 192.168.24.0/28"),
        ({"agents": replace(AGENTS, route_table=None)}, "A.vnetSubnetID", f"/subnets/Agents --route-table {TABLE}`"),
        (
            {"agents": replace(AGENTS, has_egress=False), "changes": {"K.outboundType": "natGateway"}},
            "A.vnetSubnetID",
            "--nat-gateway",
        ),
        ({"location": "northeurope"}, "M.vnetSubnetID", "is in northeurope"),
        ({"location": None}, "M.vnetSubnetID", "has no VNet"),
    ],
)
def test_what_could_not_work_there_is_refused(arguments, path, words):
    with pytest.raises(ModelError) as refusal:
        planned(**arguments)
    (line,) = str(refusal.value).splitlines()
    assert line.startswith(full(path)) and words in line
