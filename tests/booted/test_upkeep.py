"""A cluster that repairs its agents and reboots its nodes, with no update. The tests run in order."""

import json
import time

import pytest

from tests.support.cluster import assert_all_usable, condition, voting_members
from tests.support.lab import eventually
from tests.support.load import start_guarded_workload, under_load
from tests.support.models import NO_ADDONS

pytestmark = [pytest.mark.booted, pytest.mark.long, pytest.mark.figures]

UNHEALTHY_SECONDS = 15
METRICS = "cat /var/lib/node_exporter/textfile_collector/kubewright.prom"


@pytest.fixture(scope="module")
def lab(new_booted_lab):
    lab = new_booted_lab(
        {
            "A.count": 3,
            "K.addons": NO_ADDONS,
            "P.repairProfile": {"enabled": True, "unhealthySeconds": UNHEALTHY_SECONDS},
            "P.patchingProfile": {"enabled": True, "durationHours": 24},
        }
    )
    try:
        lab.up()
        yield lab
    finally:
        lab.destroy()


def reasons(lab, name):
    events = lab.get("events", "--field-selector", f"source=kubewright,involvedObject.name={name}")["items"]
    return [event["reason"] for event in sorted(events, key=lambda event: event["lastTimestamp"])]


def await_event(lab, name, reason, seconds=240):
    def has_it():
        time.sleep(2)
        assert reason in reasons(lab, name)

    eventually(has_it, seconds)


def await_whole(lab):
    def is_whole():
        time.sleep(2)
        assert len(assert_all_usable(lab)) == 6

    eventually(is_whole, 300)


def test_a_stopped_agent_is_started(lab, figure):
    agents, start = lab.agents(), time.monotonic()
    lab.run("fault", "stop", agents[0])
    await_event(lab, agents[0], "RepairRestarted")
    await_whole(lab)
    figure("A stopped agent back to Ready, beside unhealthySeconds", UNHEALTHY_SECONDS, time.monotonic() - start)
    assert lab.agents() == agents


def test_a_deleted_agent_is_made_again(lab):
    deleted = lab.agents()[0]
    # A container that is frozen, as runc leaves one for a moment, must not keep the lab from ending its machine.
    tasks = "ctr --namespace k8s.io tasks"
    lab.shell(deleted, f"{tasks} pause $({tasks} list | awk '$3 == \"RUNNING\" {{ print $1; exit }}')")
    lab.run("fault", "delete-vm", deleted)
    await_event(lab, "general", "RepairAdded")
    await_whole(lab)
    assert deleted not in lab.agents()

    def are_labelled():
        assert len(lab.get("nodes", "--selector", "node-role.kubernetes.io/agent")["items"]) == 3

    eventually(are_labelled)


def test_a_hung_agent_is_restarted_and_replaced_when_that_does_not_help(lab):
    hung = lab.agents()[0]
    lab.shell(hung, "systemctl disable kubelet kubewright-watch && systemctl stop kubewright-watch")
    lab.shell(hung, 'kill -STOP "$(pidof kubelet)"')
    await_event(lab, hung, "RepairReplaced", 400)
    await_whole(lab)
    assert reasons(lab, hung) == ["RepairRestarted", "RepairReplaced"] and hung not in lab.agents()


def test_repair_holds_back_when_most_of_a_pool_is_cut_off(lab):
    agents, since = lab.agents(), len(lab.journal())
    for agent in agents[:2]:
        lab.run("fault", "blocked-port", agent, "6443")
    await_event(lab, "general", "RepairHeldBack")
    assert "Repair leaves the pool general alone. 2 of its 3 nodes" in lab.run("status", "--agents", "0", ok=False).text

    def is_measured():
        lines = lab.shell(lab.masters()[0], METRICS).splitlines()
        assert 'kubewright_repair_held_back{pool="general"} 1' in lines
        return lines

    lines = eventually(is_measured)
    assert {'kubewright_repairs_total{pool="general",action="replace"} 1', "etcd_server_has_leader 1"} <= set(lines)
    assert [line for line in lines if line.startswith("kubewright_snapshot_timestamp_seconds 1")]
    assert [line for line in lines if 'certificate="apiserver.crt"' in line]
    assert not [write for write in lab.writes(since) if write.startswith(("restart", "delete"))]
    lab.run("fault", "lift")
    await_whole(lab)
    assert lab.agents() == agents


def test_every_node_reboots_in_turn_beside_an_update_and_no_write_is_lost(lab, figure):
    start_guarded_workload(lab, replicas=3, budget=2)
    boots = {name: node["status"]["nodeInfo"]["bootID"] for name, node in assert_all_usable(lab).items()}
    since = len(lab.journal())
    with under_load(lab, "reboots", figure, least_ready=2):
        for name in boots:
            lab.run("fault", "needs-reboot", name)
        assert json.loads(lab.run("status", "--json", "--agents", "0", ok=None).stdout)["pending_reboots"] >= 3
        await_event(lab, lab.agents()[0], "RebootBegun")
        lab.up({"P.repairProfile.unhealthySeconds": 300})
        for name in boots:
            await_event(lab, name, "RebootFinished", 900)
    for node in lab.get("nodes")["items"]:
        assert condition(node, "Ready") == "True" and not node["spec"].get("unschedulable")
        assert node["status"]["nodeInfo"]["bootID"] != boots[node["metadata"]["name"]]
    # Kubernetes takes its own taints off later, and may have to elect a controller manager first.
    eventually(lambda: assert_all_usable(lab), 60)
    events = lab.get("events", "--field-selector", "source=kubewright")["items"]
    order = sorted((event["lastTimestamp"], event["reason"]) for event in events if "Reboot" in event["reason"])
    assert [reason for _, reason in order] == ["RebootBegun", "RebootFinished"] * 6
    assert len([write for write in lab.writes(since) if write.startswith("restart")]) == 6
    assert sorted(voting_members(lab, lab.masters()[0])) == lab.masters()
    assert "Pending reboots" not in eventually(lambda: lab.run("status")).text
    lab.assert_settled()
