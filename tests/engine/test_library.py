"""Programs that declare their clusters in code, under the real engine."""

import json
import shutil

import pytest

from kubewright.cli.inspect.stack_state import find_cluster
from kubewright.cli.messages import CommandError
from tests.support.lab import LabDriver
from tests.support.models import ROOT

pytestmark = pytest.mark.engine


def program_lab(tmp_path, name):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    return LabDriver(tmp_path, project=tmp_path / "examples/programs" / name)


def state(lab):
    return lab.run("pulumi", "stack", "export").stdout


def test_a_spoke_made_in_the_same_program_previews_comes_up_peered_and_goes_in_order(tmp_path):
    lab = program_lab(tmp_path, "spoke-vnet")
    preview = lab.run("preview").text
    assert "VirtualMachineScaleSet" in preview and "Not known until the update" in preview
    lab.run("up")
    assert len(lab.resources("/virtualNetworkPeerings")) == 2
    assert "pending" not in json.dumps(lab.resources())
    (scale_set,) = lab.resources("/virtualMachineScaleSets")
    assert "/virtualNetworks/spoke/subnets/nodes" in json.dumps(scale_set) and scale_set["tags"]["network"] == "spoke"
    lab.run("preview", "--expect-no-changes")
    assert find_cluster(state(lab), None).node_group == "example-spoke-swedencentral-nodes"
    lab.destroy()


OTHERS = """
import pulumi_random as random

token = random.RandomPassword("token", length=24, special=False)
identity = managedidentity.UserAssignedIdentity(
    "own", resource_name_="own", resource_group_name=group.name, location=group.location
)
client = authorization.get_client_config()
literal = f"/subscriptions/{client.subscription_id}/resourceGroups/example-networks/providers/Microsoft.Network"
model = {
    "apiVersion": "vlabs",
    "properties": {
        "masterProfile": {
            "dnsPrefix": "example-own", "count": 1, "vmSize": "Standard_D2s_v5",
            "vnetSubnetID": f"{literal}/virtualNetworks/spoke/subnets/nodes",
            "customFiles": [{"dest": "/etc/token", "content": token.result}],
        },
        "linuxProfile": {"adminUsername": "a1", "ssh": {"publicKeys": [{"keyData": key.public_key_openssh}]}},
        "orchestratorProfile": {"kubernetesConfig": {"userAssignedID": identity.id}},
    },
}
cluster = Cluster("own", api_model=model, location="swedencentral", opts=pulumi.ResourceOptions(depends_on=[nodes]))
resources.ResourceGroup("user", resource_group_name="user", location="swedencentral", tags={
    "a": cluster.kubeconfig.apply(lambda _: "b")
})
pulumi.export("token", token.result)
"""


def test_a_literal_id_with_depends_on_a_generated_secret_and_a_user_of_the_kubeconfig(tmp_path):
    lab = program_lab(tmp_path, "spoke-vnet")
    start = (lab.project / "__main__.py").read_text().partition("cluster = Cluster(")[0]
    (lab.project / "__main__.py").write_text(
        start.replace("import network,", "import authorization, managedidentity, network,") + OTHERS
    )
    lab.run("preview")
    lab.run("up")
    writes = lab.writes()
    assert writes[-2:] == ["create record", "create user"]
    assert lab.outputs()["token"] not in state(lab) + "".join(lab.printed)
    lab.run("pulumi", "destroy", "--yes", "--skip-preview")
    assert lab.writes(len(writes))[0] == "delete user"


@pytest.mark.long
def test_a_workload_identity_is_federated_with_the_clusters_issuer(tmp_path):
    lab = program_lab(tmp_path, "workload-identity")
    lab.run("up")
    (credential,) = lab.resources("/federatedIdentityCredentials")
    (issuer,) = (account for account in lab.resources("/storageAccounts") if account["name"].startswith("oid"))
    assert credential["properties"]["issuer"].startswith(f"https://{issuer['name']}.")
    assert any("/example-shop/" in role["id"] for role in lab.resources("/roleAssignments"))
    lab.destroy()


@pytest.mark.long
def test_two_regions_each_have_their_provider_and_status_must_be_told_which(tmp_path):
    lab = program_lab(tmp_path, "two-regions")
    lab.run("up")
    stored = json.loads(text := state(lab))["deployment"]["resources"]
    for item in (item for item in stored if item["type"].startswith("azure-native:")):
        assert item["urn"].rpartition("::")[2][:5] == item["provider"].split("::")[-2]
    assert find_cluster(text, "example-south").node_group == "example-south-italynorth-nodes"
    with pytest.raises(CommandError, match="example-north"):
        find_cluster(text, None)
    lab.destroy()


def test_own_group_names_cannot_change_and_a_firewall_can_be_added_to_the_snapshots_account(tmp_path):
    groups = {"state": "rg-Data", "network": "rg-net", "nodes": "rg-nodes"}
    lab = LabDriver(tmp_path, changes={"M.count": 1, "P.resourceGroupProfile": groups})
    lab.up()
    assert {group["name"] for group in lab.resources("/resourceGroups")} == set(groups.values())
    lab.up({"P.backupProfile.networkRules": {"enabled": True, "allowedRanges": ["203.0.113.7/32"]}})
    rules = lab.resources("/storageAccounts")[0]["properties"]["networkAcls"]
    assert (rules["defaultAction"], [rule["value"] for rule in rules["ipRules"]]) == ("Deny", ["203.0.113.7"])
    assert rules["virtualNetworkRules"][0]["id"].endswith("/subnetmaster")
    before = len(lab.journal())
    assert (
        "resourceGroupProfile.state: This is rg-Data" in lab.up({"P.resourceGroupProfile.state": None}, ok=False).text
    )
    assert lab.journal(before) == []
    lab.destroy()
