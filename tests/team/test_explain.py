"""`kubewright explain`."""

import json
from ipaddress import IPv4Network
from xml.etree import ElementTree

import pytest

from kubewright.cli.explain.diagram import Box, Diagram, as_mermaid, diagram_of
from kubewright.cli.explain.svg import as_svg
from kubewright.cli.explain.text import explain
from kubewright.model.load import ModelSource
from kubewright.plan.machines.cores import cores_of
from kubewright.plan.network.headroom import subnets_of
from kubewright.review import review, stated_subnets
from tests.support.models import EXAMPLE, errors, model, plan, pool
from tests.support.projects import kubewright

SMALL_VNET = {"K.networkPlugin": "azure", "M.vnetCidr": "192.168.0.0/20", "M.agentSubnet": "192.168.8.0/24"}
SMALL_VNET |= {"M.masterSubnet": "192.168.0.0/24", "A.ipAddressCount": 31}


def rows(text):
    cells = ([cell.strip() for cell in line.strip("|").split("|")] for line in text.splitlines() if line[:1] == "|")
    return {first: rest for first, *rest in cells}


def explained(built, stated=None):
    return explain(built, subnets_of(built, stated or {}), has_location=True)


def test_it_prints_machines_addresses_and_mermaid_and_draws_the_picture(tmp_path):
    result = kubewright("explain", EXAMPLE, "--picture", tmp_path / "cluster.svg")
    found = rows(result.stdout)
    assert found["Masters"][:3] == ["3", "Standard_D2s_v5", "6"]
    assert found["Pods"] == ["10.244.0.0/16", "nodes, a /24 each", "256", "5", "251", "249"]
    assert "10 cores" in result.stdout and "14 during an upgrade" in result.stdout
    assert "```mermaid\nflowchart" in result.stdout and "westeurope" not in result.stdout
    assert {"Master 2", "Pool general", "NAT gateway"} <= set(
        ElementTree.parse(tmp_path / "cluster.svg").getroot().itertext()
    )
    assert kubewright("explain", EXAMPLE, "--picture", tmp_path / "cluster.png").returncode == 2


def test_the_headroom_ends_where_check_begins_to_refuse():
    assert rows(explained(plan(SMALL_VNET | {"A.count": 4})))["Subnet subnetagent"][2:] == ["251", "124", "127", "3"]
    assert "properties.masterProfile.agentSubnet" in errors(SMALL_VNET | {"A.count": 5})
    two = SMALL_VNET | {"P.agentPoolProfiles": [pool("a", 2, ipAddressCount=31), pool("b", 3, ipAddressCount=31)]}
    assert rows(explained(plan(two)))["Subnet subnetagent"][-1] == "59 short"


def test_an_autoscaled_pool_counts_at_its_largest():
    limits = [{"name": "general", "config": {"min-nodes": "1", "max-nodes": "9"}}]
    found = rows(explained(plan({"K.addons": [{"name": "cluster-autoscaler", "pools": limits}]})))
    assert (found["Pool general"][0], found["Pool general"][2], found["Pods"][3]) == ("1 to 9", "2 to 18", "12")


def test_an_existing_subnet_has_headroom_only_once_its_range_is_stated():
    vnet = "/subscriptions/11111111-2222-4333-8444-555555555555/resourceGroups/net/providers"
    subnet = f"{vnet}/Microsoft.Network/virtualNetworks/main/subnets/Shared"
    source = ModelSource(overlay=model({"M.vnetSubnetID": subnet, "A.vnetSubnetID": subnet}))
    assert rows(explained(review(source, "westeurope").plan))["Subnet shared"][2:4] == ["unknown", "6"]
    stated = {"SHARED": IPv4Network("192.168.0.0/26")}
    built = review(source, "westeurope", read_vnet=stated_subnets(stated)).plan
    assert rows(explained(built, stated))["Subnet shared"][2:] == ["59", "6", "53", "51"]


@pytest.mark.parametrize("file", sorted(EXAMPLE.parent.glob("*.json")), ids=lambda file: file.stem)
def test_every_example_is_drawn_whole_with_no_box_on_another(file):
    built = review(ModelSource(file), "westeurope").plan
    svg = ElementTree.fromstring(as_svg(diagram_of(built, subnets_of(built, {}))))
    for given in json.loads(file.read_text())["properties"]["agentPoolProfiles"]:
        assert f"Pool {given['name']}" in svg.itertext() and f"Pool {given['name']}" in rows(explained(built))
    boxes = [[int(box.get(key)) for key in ("x", "y", "width", "height")] for box in svg if box.get("rx") == "6"]
    for index, (x, y, width, height) in enumerate(boxes):
        assert x + width <= int(svg.get("width")) and y + height <= int(svg.get("height"))
        assert all(abs(x - other[0]) >= width or abs(y - other[1]) >= height for other in boxes[:index])


def test_a_label_stays_text():
    odd, plain = Box('"]\n<b>&'), Box("plain")
    diagram = Diagram(odd, "a", (("b", (plain,)),), (plain,), plain, (), Box("out"), is_private=False)
    assert 'n0["#34;#93;#10;#60;b#62;#38;"]' in as_mermaid(diagram)
    assert '"]<b>&' in ElementTree.fromstring(as_svg(diagram)).itertext()


def test_cores_follow_the_name():
    sizes = {"D2s_v5": 2, "D3_v2": 4, "DS13_v2": 8, "D4_v3": 4, "A4_v2": 4, "A4": 8, "NC24ads_A100_v4": 24, "GS5": 32}
    assert {size: cores_of(f"Standard_{size}") for size in sizes} == sizes
    assert cores_of("Something_else") is None
