"""Which node reboots for its updates, and when."""

import json
import subprocess
from datetime import UTC, datetime

import pytest

from tests.support.models import ROOT, plan
from tests.upkeep.decisions import decide

SUNDAY_NIGHT = int(datetime(2026, 2, 1, 23, 30, tzinfo=UTC).timestamp())
HOURS = plan({"P.patchingProfile": {"enabled": True, "days": ["sunday"], "startHour": 23, "durationHours": 2}}).upkeep


def node(name, *, needs="boot-1", ready="True", reboot=None, spec=None):
    conditions = [{"type": "Ready", "status": ready}]
    conditions += [{"type": "RebootRequired", "status": "True", "message": f"the boot {needs}"}] if needs else []
    metadata = {"name": name, "creationTimestamp": "2026-01-01T00:00:00Z"}
    metadata["labels"] = {"kubewright.io/set": "s"} if name.startswith("a") else {}
    metadata["annotations"] = {"kubewright.io/reboot": json.dumps(reboot)} if reboot else {}
    status = {"conditions": conditions, "nodeInfo": {"bootID": "boot-1"}}
    return {"metadata": metadata, "spec": spec or {}, "status": status}


def step(*nodes, now=SUNDAY_NIGHT, count=None, roll=None):
    agents = sum(each["metadata"]["name"].startswith("a") for each in nodes)
    settings = {"rebootHours": HOURS.reboot_hours, "pools": [{"set": "s", "count": count or agents, "roll": roll}]}
    given = {"now": now, "settings": settings, "masters": ["m0", "m1"], "items": nodes}
    (found,) = decide("reboot", r'.nodes = node_summaries | next_reboot_step | "\(.action) \(.node.name)"', given)
    return found[0] if found else None


@pytest.mark.parametrize(("minutes", "is_open"), [(-31, False), (-30, True), (89, True), (90, False), (1440, False)])
def test_a_window_may_reach_over_the_end_of_the_week(minutes, is_open):
    assert step(node("a0"), now=SUNDAY_NIGHT + 60 * minutes) == ("begin a0" if is_open else None)


def test_agents_go_before_masters_and_a_master_only_while_all_are_ready():
    assert step(node("m0"), node("m1"), node("a0")) == "begin a0"
    assert step(node("m0", needs=None), node("m1"), node("a0", needs=None)) == "begin m1"
    assert step(node("m0", ready="Unknown"), node("m1")) is None
    assert step(node("m1")) is None


@pytest.mark.parametrize(
    "passed",
    [{"needs": "boot-0"}, {"spec": {"unschedulable": True}}, {"reboot": {"notBefore": SUNDAY_NIGHT + 1}}],
    ids=["reported before its last boot", "cordoned by its owner", "postponed"],
)
def test_a_node_is_passed_over(passed):
    assert step(node("a0", **passed), node("a1")) == "begin a1"


@pytest.mark.parametrize(
    "other", [{"ready": "Unknown"}, {"spec": {"taints": [{"key": "ToBeDeletedByClusterAutoscaler"}]}}, None]
)
def test_a_pool_that_already_lacks_a_node_gives_no_other_unless_its_limit_allows(other):
    nodes = [node("a0"), *([node("a1", **other)] if other else ())]
    assert step(*nodes, count=2) is None
    assert step(*nodes, count=2, roll={"maxSurge": "1", "maxUnavailable": "2"}) == "begin a0"


@pytest.mark.parametrize(
    ("stage", "age", "boot", "ready", "expected"),
    [
        ("draining", 5, "boot-1", "True", "drain a1"),
        ("draining", 601, "boot-1", "True", "postpone a1"),
        ("restarting", 5, "boot-1", "True", "wait a1"),
        ("restarting", 5, "boot-0", "False", "wait a1"),
        ("restarting", 5, "boot-0", "True", "finish a1"),
        ("restarting", 601, "boot-1", "Unknown", "give up a1"),
        ("overdue", 9000, "boot-1", "Unknown", None),
        ("overdue", 5, "boot-1", "True", "postpone a1"),
        ("overdue", 9000, "boot-0", "True", "finish a1"),
    ],
)
def test_no_other_reboot_begins_until_one_is_over(stage, age, boot, ready, expected):
    marked = node("a1", ready=ready, reboot={"stage": stage, "since": SUNDAY_NIGHT - age, "boot": boot})
    assert step(node("a0"), marked, roll={"maxSurge": "1", "maxUnavailable": "2"}) == expected


def test_when_the_window_closes_a_drain_is_called_off_and_a_restart_is_seen_through():
    closed = SUNDAY_NIGHT + 90 * 60
    for stage, expected in (("draining", "postpone a0"), ("restarting", "wait a0")):
        assert step(node("a0", reboot={"stage": stage, "since": closed - 5, "boot": "boot-1"}), now=closed) == expected


def test_status_counts_only_the_reports_of_a_nodes_present_boot(tmp_path):
    nodes = [node("a0"), node("a1", needs="boot-0"), node("a2", needs=None)]
    (tmp_path / "nodes").write_text(json.dumps({"items": nodes}))
    (tmp_path / "etc/kubernetes").mkdir(parents=True)
    (tmp_path / "etc/kubernetes/admin.conf").touch()
    script = (ROOT / "scripts/linux/inspect/status.sh").read_text().replace("/opt/bin/", "")
    stub = 'ROOT=.; kubectl() { [[ $* != *"get nodes"* ]] || cat nodes; }'
    said = subprocess.check_output(["bash", "-c", f"{stub}\n{script}\nupkeep_state"], cwd=tmp_path, text=True)
    assert said == "reboots 1 a0\n"
