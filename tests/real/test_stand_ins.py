"""The default lab's stand-ins against the real programs: one model is booted with each, in turn."""

import json
import re

import pytest

from tests.support.cluster import assert_all_usable, in_pod, start_pod
from tests.support.models import NO_ADDONS, pool

pytestmark = [pytest.mark.booted, pytest.mark.long, pytest.mark.real]

MODEL = {"M.count": 1, "P.agentPoolProfiles": [pool("general", 1, availabilityZones=["2"])], "K.addons": NO_ADDONS}


def node_fields(node):
    """What the cloud controller and the node manager decide."""
    conditions = (each for each in node["status"]["conditions"] if each["type"] == "NetworkUnavailable")
    return {
        "labels": node["metadata"]["labels"],
        "spec": node["spec"],
        "addresses": node["status"]["addresses"],
        "network": [(each["status"], each["reason"]) for each in conditions],
    }


def without_chance(seen, scale_set):
    """A set's name has a random part, and nodes get their pod ranges in no fixed order."""
    text = json.dumps(seen, sort_keys=True).replace(scale_set, "SET")
    for index, (_, node) in enumerate(sorted(seen["nodes"].items())):
        if pods := node["spec"].get("podCIDR"):
            text = text.replace(re.sub("[./]", "", pods), f"PODS{index}").replace(
                pods.removesuffix("0/24"), f"PODS{index}."
            )
    return json.loads(text)


def observe(lab, *, check=lambda lab: None):
    try:
        lab.up()
        check(lab)
        start_pod(lab, "pod", agent := lab.agents()[0])
        address = lab.get("pod", "pod")["status"]["podIP"]
        routes = [(route["name"], route["properties"]) for route in lab.resources("routeTables/routes")]
        seen = {
            "nodes": {name: node_fields(node) for name, node in assert_all_usable(lab).items()},
            "routes": sorted(routes, key=lambda route: route[0]),
            "written": sorted({(entry["op"], entry["type"]) for entry in lab.journal()}),
            "link": lab.shell(agent, f"ip -oneline route get {address}").split()[2][:3],
            "gateway": in_pod(lab, "pod", "ip route show | grep default").split()[:3],
        }
        return without_chance(seen, lab.outputs()["poolSets"]["general"])
    finally:
        lab.destroy()


@pytest.mark.parametrize(
    ("plugin", "programs"),
    [("kubenet", ["cloud-controller-manager", "cloud-node-manager"]), ("azure", ["cloud-node-manager", "azure-cni"])],
    ids=["kubenet", "azure"],
)
def test_nodes_pods_and_writes_to_azure_are_the_same(new_booted_lab, new_real_lab, require_real, plugin, programs):
    model = MODEL | {"K.networkPlugin": plugin}
    real = observe(new_real_lab(model), check=lambda lab: require_real(lab, *programs))
    assert observe(new_booted_lab(model)) == real
