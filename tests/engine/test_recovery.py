"""What the preview knows of a cluster besides its record: unfinished updates, its keys, and its machines."""

import json

import pytest

from tests.support.lab import LabDriver
from tests.support.models import pool

pytestmark = pytest.mark.engine

POOLS = [pool("general", 2), pool("steady", 1, availabilityProfile="AvailabilitySet")]
SMALL = {"M.count": 1, "P.agentPoolProfiles": POOLS}


@pytest.fixture(scope="module")
def first_changes():
    return SMALL


def export(lab):
    return json.loads(lab.run("pulumi", "stack", "export").stdout)


def load(lab, state):
    lab.run("pulumi", "stack", "import", stdin=json.dumps(state))


def test_a_first_update_that_failed_at_its_end_guards_the_cluster_as_a_finished_one_does(tmp_path):
    lab = LabDriver(tmp_path, changes={"M.count": 1, "K.etcdDiskSizeGB": 512})
    lab.write_model()
    lab.run("preview", "--model", lab.model_file)
    lab.run("fault", "failed-script", "/retire")
    lab.up(ok=False)
    edits = {"K.serviceCidr": "10.1.0.0/16", "O.orchestratorVersion": "1.33.4", "K.etcdDiskSizeGB": 256}
    lab.write_model(edits)
    said = lab.run("preview", "--model", lab.model_file, ok=False).text
    assert all(words in said for words in ("serviceCidr: This cannot change", "cannot be downgraded", "cannot shrink"))


def test_state_that_is_older_than_the_cluster_or_empty_is_refused(lab):
    old = export(lab)
    lab.up({"P.rotationProfile": {"authorityGeneration": 1, "authorityStage": "trust"}})
    since = len(lab.journal())
    load(lab, old)
    assert "does not hold the keys" in lab.run("pulumi", "preview", ok=False).text
    assert "pulumi stack import" in lab.rerun(ok=False).text
    old["deployment"]["resources"] = []
    load(lab, old)
    assert "does not hold the keys" in lab.run("pulumi", "preview", ok=False).text
    assert lab.writes(since) == []


def test_lost_and_stopped_agents_bring_retire_back_without_an_edit_or_a_refresh(lab):
    first, second, single = lab.agents()
    lab.run("fault", "delete-vm", first)
    lab.run("fault", "delete-vm", single)
    lab.rerun()
    assert lab.writes(lab.since)[2:] == [f"create {single}", "create 0/join", "update 0/retire-0"]
    since = len(lab.journal())
    lab.run("fault", "deallocate", second)
    lab.rerun()
    assert lab.writes(since) == ["update 0/retire-0"]
    lab.run("fault", "start", second)
    lab.run("pulumi", "preview", "--expect-no-changes")


def test_recover_adopts_what_a_killed_update_was_creating_and_drops_what_azure_never_made(lab):
    """As a kill leaves it: one scale set that exists and one step that does not, both only noted as pending."""
    state = export(lab)
    resources = state["deployment"]["resources"]
    end = next(index for index, each in enumerate(resources) if each["type"].endswith(":VirtualMachineScaleSet"))
    later = [each for each in resources[end:] if each["urn"].endswith(("cluster-retire", "-record", "-roster"))]
    pending = [resources[end], *(each for each in later if each["type"].startswith("azure-native"))]
    resources[:] = [each for each in resources if each not in (*pending, *later)]
    never = json.loads(json.dumps(pending[-1]).replace("record", "never"))
    state["deployment"]["pending_operations"] = [
        {"type": "creating", "resource": {key: value for key, value in each.items() if key not in ("id", "outputs")}}
        for each in (*pending, never)
    ]
    # `stack import` would drop them.
    (file,) = (lab.folder / "backend").glob(".pulumi/stacks/*/lab.json")
    stored = json.loads(file.read_text())
    stored["checkpoint"]["latest"] = state["deployment"]
    file.write_text(json.dumps(stored))
    lab.run("recover")
    assert not [write for write in lab.writes(lab.since) if "vmss" in write]
    assert "never" not in json.dumps([each["urn"] for each in export(lab)["deployment"]["resources"]])
    lab.run("pulumi", "preview", "--expect-no-changes")
