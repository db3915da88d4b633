"""A pool of three that rolls in batches under a disruption budget. The tests run in order."""

import threading
from contextlib import contextmanager

import pytest

from tests.model.samples.core import ED25519
from tests.support.cluster import assert_all_usable
from tests.support.lab import eventually
from tests.support.load import start_guarded_workload, under_load
from tests.support.models import NO_ADDONS, model, pool

pytestmark = [pytest.mark.booted, pytest.mark.long]

# The step is in one of these once a node has been drained.
HALFWAY = "Deleting drained instances"
# What `timeout` gets when a run's time is up, sent once the run has finished a batch.
END_THE_RUN = """until ls /run/kubewright-run.*/progressed; do sleep 0.2; done
kill -ALRM "$(pgrep --full '^timeout .* retire supervised$')" """


@pytest.fixture(scope="module")
def lab(new_booted_lab):
    pools = [pool("general", 3, upgradeSettings={"maxSurge": 1}, customNodeLabels={"team": "blue", "old": "x"})]
    lab = new_booted_lab(
        {"M.count": 1, "P.agentPoolProfiles": pools, "K.addons": NO_ADDONS, "P.upgradeProfile.inPlace": True}
    )
    try:
        lab.up()
        start_guarded_workload(lab, replicas=3, budget=2)
        yield lab
    finally:
        lab.destroy()


@contextmanager
def within(lab, name, figure, machines):
    """Azure never holds more than so many of the pool's machines, and the workload never goes below its budget."""
    seen, stop = [], threading.Event()

    def watch():
        while not stop.wait(0.5):
            resources = lab.resources()
            capacity = sum(each["sku"]["capacity"] for each in resources if each["type"].endswith("ScaleSets"))
            seen.append(max(capacity, sum("instanceId" in each for each in resources)))

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        with under_load(lab, name, figure, least_ready=2):
            yield
    finally:
        stop.set()
        watcher.join()
    assert max(seen) == machines
    nodes = assert_all_usable(lab)
    assert len(nodes) == 4 and not [name for name, node in nodes.items() if node["spec"].get("unschedulable")]
    assert len(lab.resources("virtualMachineScaleSets")) == 1


def set_of(lab):
    (name,) = {agent[:-6] for agent in lab.agents()}
    return name


def kill_halfway(lab, changes):
    lab.write_model(changes)
    lab.up_watching({HALFWAY: lambda master: lab.run("fault", "restart-agent", master)}, ok=False)
    assert len({agent[:-6] for agent in lab.agents()}) == 2
    assert len([node for node in lab.get("nodes")["items"] if node["spec"].get("unschedulable")]) <= 1


def nodes_without_machines(lab):
    machines = lab.masters() + lab.agents()
    return [node for node in lab.get("nodes")["items"] if node["metadata"]["name"] not in machines]


def test_keys_labels_and_taints_change_in_place_and_hold_for_a_node_that_is_added_later(lab):
    before, since, first = lab.agents(), len(lab.journal()), model()["properties"]["linuxProfile"]["ssh"]["publicKeys"]
    lab.shell(before[0], "echo 'ssh-ed25519 AAAAbyhand' >>/home/azureuser/.ssh/authorized_keys")
    lab.kubectl("label", "node", before[0], "by=hand")
    edits = {"A.customNodeLabels": {"team": "red"}, "A.customNodeTaints": ["team=red:PreferNoSchedule"]}
    lab.up(edits | {"L.ssh.publicKeys": [{"keyData": ED25519}]})
    assert lab.agents() == before and not [write for write in lab.writes(since) if write.startswith("delete")]
    lab.assert_settled()
    lab.run("fault", "delete-vm", before[2])
    lab.rerun()
    # The cloud controller removes the deleted machine's node once that has fallen silent.
    nodes = eventually(lambda: assert_all_usable(lab))
    for name in lab.agents():
        labels = nodes[name]["metadata"]["labels"]
        assert (labels["team"], "old" in labels, "by" in labels) == ("red", False, name == before[0])
        assert nodes[name]["spec"]["taints"] == [{"key": "team", "value": "red", "effect": "PreferNoSchedule"}]
    for name in nodes:
        keys = lab.shell(name, "cat /home/azureuser/.ssh/authorized_keys")
        assert ED25519 in keys and first[0]["keyData"].split()[1] not in keys
        assert ("AAAAbyhand" in keys) == (name == before[0])


def test_a_roll_that_outlasts_its_run_command_goes_on_and_never_has_more_than_four_machines(lab, figure):
    before = set_of(lab)
    ender = threading.Thread(target=lab.shell, args=(lab.masters()[0], END_THE_RUN), daemon=True)
    with within(lab, "surge", figure, machines=4):
        ender.start()
        assert "goes on in another" in lab.up({"A.generation": 1}).text
    assert set_of(lab) != before
    lab.assert_settled()
    lab.run("status")


def test_a_bad_first_batch_stops_the_roll_and_the_undo_keeps_every_old_node(lab, figure):
    before = lab.agents()
    with within(lab, "bad-batch", figure, machines=4):
        lab.run("fault", "missing-download", "kubelet")
        assert "failed to join" in lab.up({"A.generation": 2}, ok=False).text
        lab.run("fault", "lift")
        lab.up({"A.generation": 1})
    assert lab.agents() == before


def test_a_roll_that_is_killed_halfway_is_undone(lab, figure):
    before = set_of(lab)
    with within(lab, "undone", figure, machines=4):
        kill_halfway(lab, {"A.generation": 3})
        lab.up({"A.generation": 1})
        # The step may have deleted a machine and not its node. The cloud controller removes that once it is silent.
        assert all(node["spec"].get("unschedulable") for node in nodes_without_machines(lab))

        def are_removed():
            assert not nodes_without_machines(lab)

        eventually(are_removed, 90)
    assert set_of(lab) == before


def test_a_roll_with_no_surge_never_has_more_than_three_machines_and_resumes_after_it_is_killed(lab, figure):
    before = set_of(lab)
    with within(lab, "no-surge", figure, machines=3):
        lab.write_model({"A.generation": 4, "A.upgradeSettings": {"maxSurge": 0}})
        # The first line of a new agent's join.
        lab.up_watching({"join: Starting": lambda _: lab.run("fault", "restart-agent", lab.masters()[0])}, ok=False)
        assert len({agent[:-6] for agent in lab.agents()}) == 2
        lab.rerun()
    assert set_of(lab) != before
    lab.assert_settled()
