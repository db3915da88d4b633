"""Windows pools through the real engine, without machines."""

import json

import pytest

from tests.support.lab import LabDriver
from tests.support.models import INCIDENT_SUBNETS, migrated_incident, pool
from tests.windows.models import PASSWORD, windows

pytestmark = pytest.mark.engine


def assert_no_password(lab, *passwords):
    stored = "".join(path.read_text(errors="ignore") for path in lab.folder.rglob(".pulumi/**/*.json"))
    assert "WindowsSystem" in stored
    assert not any(password in stored + "".join(lab.printed) for password in passwords)


@pytest.mark.long
def test_incident_b1_without_its_static_address_is_built_settles_and_is_destroyed(tmp_path):
    properties = migrated_incident("b1")["properties"]
    del properties["masterProfile"]["firstConsecutiveStaticIP"]
    lab = LabDriver(tmp_path, changes={"properties": properties})
    lab.write_model()
    try:
        lab.run("up", "--model", lab.model_file, "--no-boot", *INCIDENT_SUBNETS)
        assert [len(name) for name in lab.agents() if name.startswith("win")] == [15] * 4
        lab.assert_settled()
        assert_no_password(lab, PASSWORD)
    finally:
        lab.destroy()
    assert not lab.folder.exists()


@pytest.mark.long
def test_a_new_password_waits_for_a_new_generation_which_rolls_the_pool(tmp_path):
    pools = [pool("single", osType="Windows", availabilityProfile="AvailabilitySet")]
    lab, other = LabDriver(tmp_path, changes=windows({"P.agentPoolProfiles": pools, "M.count": 1})), "Another-Passw0rd"
    try:
        lab.up()
        lab.assert_settled()
        (old,), since = lab.agents(), len(lab.journal())
        assert "keep their former password" in lab.up({"P.windowsProfile.adminPassword": other}).text
        assert lab.writes(since) == []

        assert "former password" not in lab.up({"A.generation": 1}).text
        (new,), writes = lab.agents(), lab.writes(since)
        assert writes.index(f"create {new}") < writes.index("update 0/retire-0") < writes.index(f"delete {old}")
        assert_no_password(lab, PASSWORD, other)
        assert other in json.dumps(json.loads(lab.run("pulumi", "stack", "export", "--show-secrets").stdout))
    finally:
        lab.destroy()
