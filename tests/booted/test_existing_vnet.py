"""Scale-set masters in an existing VNet whose first addresses are taken, with no static address in the model."""

import pytest

from kubewright.lab.folder import LabFolder
from kubewright.lab.session import Lab
from tests.support.cluster import assert_all_usable, in_pod, start_pod, voting_members
from tests.support.lab import eventually
from tests.support.models import INCIDENT_SUBNETS, migrated_incident

pytestmark = [pytest.mark.booted, pytest.mark.long]


def test_incident_b2_boots_and_leaves_the_vnet_as_it_was(new_booted_lab):
    lab = new_booted_lab({"properties": migrated_incident("b2")["properties"]})
    lab.write_model()
    try:
        lab.run("preview", "--model", lab.model_file, *INCIDENT_SUBNETS)
        (subnet,) = (item["id"] for item in lab.resources("/subnets") if item["name"] == "Kubernetes-Master")
        squat(lab, subnet)
        before = lab.resources("/subnets")
        lab.up()
        assert len(assert_all_usable(lab)) == 5
        assert sorted(voting_members(lab, lab.masters()[0])) == lab.masters()
        nics = [nic["properties"]["ipConfigurations"] for nic in lab.resources("Network/networkInterfaces")]
        given = {nic[0]["properties"]["privateIPAddress"] for nic in nics}
        assert given == {"192.168.21.4", *lab.outputs()["masterAddresses"].values()} and len(given) == 4
        first, second = lab.agents()
        start_pod(lab, "web", first, "echo hello >index.html && exec httpd -f")
        start_pod(lab, "client", second)
        address = lab.get("pod", "web")["status"]["podIP"]
        assert eventually(
            lambda: in_pod(lab, "client", f"nslookup kubernetes.default.svc.cluster.local && wget -T 3 -qO- {address}"),
            30,
        ).endswith("hello\n")
        lab.assert_settled()
        lab.run("pulumi", "destroy", "--yes", "--skip-preview")
        assert lab.resources("/subnets") == before
    finally:
        lab.destroy()


def squat(lab, subnet):
    """Someone else's NIC takes the subnet's first two addresses."""
    configurations = [{"name": name, "properties": {"subnet": {"id": subnet}, "primary": name == "a"}} for name in "ab"]
    nic = f"{subnet.rsplit('/', 4)[0]}/networkInterfaces/theirs"
    Lab(LabFolder(lab.folder)).call(
        "put", nic, {"location": "westeurope", "properties": {"ipConfigurations": configurations}}
    )
