"""From Kubernetes 1.34 to 1.36, on etcd 3.6 and the current engine. The tests run in order."""

import pytest

from kubewright.lab.real.modules import PULUMI_VERSION
from tests.support.applications import parts_of
from tests.support.cluster import assert_all_usable, etcdctl, voting_members, write_marker
from tests.support.lab import LabDriver
from tests.support.load import start_guarded_workload, under_load
from tests.support.models import NO_ADDONS, pool

pytestmark = [pytest.mark.booted, pytest.mark.long, pytest.mark.real]


def test_state_that_the_installed_engine_wrote_previews_unchanged_on_the_current_one(tmp_path, real_flags):
    lab = LabDriver(tmp_path)
    lab.up()
    # Other charts would be a change.
    since, lab.flags = len(lab.journal()), [flag for flag in real_flags if not flag.startswith("--charts")]
    lab.up()
    assert parts_of(lab)["pulumi"]["version"] == PULUMI_VERSION and lab.writes(since) == []
    lab.assert_settled()
    lab.rerun("--refresh", "--expect-no-changes")
    lab.destroy()


@pytest.fixture(scope="module")
def lab(new_real_lab):
    lab = new_real_lab({"P.agentPoolProfiles": [pool("general", 2)], "K.addons": NO_ADDONS})
    try:
        lab.up()
        write_marker(lab, "from-the-start")
        start_guarded_workload(lab)
        yield lab
    finally:
        lab.destroy()


def test_the_cluster_runs_the_current_programs(lab):
    nodes = assert_all_usable(lab).values()
    assert all(node["status"]["nodeInfo"]["containerRuntimeVersion"].startswith("containerd://2.3.") for node in nodes)
    assert etcdctl(lab, lab.masters()[0], "endpoint", "status")[0]["Status"]["version"].startswith("3.6.")
    assert parts_of(lab)["pulumi"]["version"] == PULUMI_VERSION


@pytest.mark.parametrize("release", ["1.35", "1.36"])
def test_an_upgrade_loses_no_write(lab, release, figure):
    with under_load(lab, f"to-{release}", figure):
        lab.up({"O.orchestratorVersion": None, "O.orchestratorRelease": release})
    versions = {node["status"]["nodeInfo"]["kubeletVersion"] for node in assert_all_usable(lab).values()}
    assert [version.rpartition(".")[0] for version in versions] == [f"v{release}"]
    lab.assert_settled()


def test_a_master_that_has_lost_its_vm_and_its_data_is_replaced(lab, figure):
    first, *_, last = lab.masters()
    before = voting_members(lab, first)
    with under_load(lab, "replacement", figure):
        lab.run("fault", "wipe-disk", last)
        lab.run("fault", "delete-vm", last)
        lab.rerun("--refresh")
    after = voting_members(lab, first)
    assert [name for name in before if after[name] != before[name]] == [last]
    assert_all_usable(lab)


def test_a_snapshot_is_restored(lab):
    snapshot = lab.run("snapshot", "take").stdout.strip()
    write_marker(lab, "after-the-snapshot")
    lab.up({"P.backupProfile": {"restoreEpoch": 1, "restoreSnapshot": snapshot}})
    lab.get("configmap", "from-the-start")
    assert "NotFound" in lab.run("kubectl", "get", "configmap", "after-the-snapshot", ok=False).text
    assert sorted(voting_members(lab, lab.masters()[0])) == lab.masters()
    lab.run("status")
    lab.assert_settled()
