"""A lab whose Azure refuses to make what the model says exists."""

import pytest

from tests.support.lab import LabDriver

pytestmark = pytest.mark.engine

SUBNETS = "/subscriptions/00000000-0000-0000-0000-000000000001/resourceGroups/net/providers/Microsoft.Network"


def test_the_refusal_is_a_message_and_the_lab_can_be_destroyed(tmp_path):
    lab = LabDriver(tmp_path)
    # Azure takes no VNet name of one letter.
    lab.write_model(dict.fromkeys(("M.vnetSubnetID", "A.vnetSubnetID"), f"{SUBNETS}/virtualNetworks/v/subnets/all"))
    result = lab.run("up", "--no-boot", "--model", lab.model_file, "--subnet", "all=192.168.0.0/22", ok=False)
    assert "not a valid name" in result.text
    assert lab.resources()
    lab.destroy()
    assert not lab.folder.exists()
