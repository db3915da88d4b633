import pytest

from kubewright.model.problems import Problems, dotted
from kubewright.plan.update.record import check_change, record_of
from tests.support.models import errors, full, plan, restore, rotation


def refusals(before, after, stopped=()):
    problems = Problems()
    check_change(record_of(plan(before)), plan(after), stopped, problems)
    return [dotted(problem.path) for problem in problems]


STAGES = [{}, rotation(1, "trust"), rotation(1, "sign"), rotation(1, "finish"), rotation(2, "trust")]


def test_a_rotation_trusts_both_signs_with_the_new_and_drops_the_old():
    assert [plan(stage).operations.authorities for stage in STAGES] == [(0,), (0, 1), (1, 0), (1,), (1, 2)]
    assert len({plan(stage).pools[0].set_name for stage in STAGES}) == len(STAGES)


def test_no_stage_is_skipped_and_only_an_unfinished_one_is_undone():
    allowed = {(old, new) for old in range(5) for new in range(5) if not refusals(STAGES[old], STAGES[new])}
    assert allowed == {(n, n) for n in range(5)} | {(0, 1), (1, 2), (2, 3), (3, 4), (1, 0), (2, 1), (4, 3)}


@pytest.mark.parametrize(
    ("before", "after", "stopped", "path"),
    [
        ({}, STAGES[1] | {"O.orchestratorVersion": "1.34.4"}, [], "P.rotationProfile.authorityStage"),
        (restore(1), {}, [], "P.backupProfile.restoreEpoch"),
        ({}, restore(1, None), [], "P.backupProfile.restoreSnapshot"),
        ({}, restore(1), ["a"], "P.backupProfile.restoreEpoch"),
        ({}, {"P.guardProfile.clusterGeneration": 1}, [], "P.guardProfile.clusterGeneration"),
        ({}, {"P.backupProfile.redundancy": "ZRS"}, [], "P.backupProfile.redundancy"),
        ({"K.etcdDiskSizeGB": 4096}, {"K.etcdDiskSizeGB": 4097}, [], "K.etcdDiskSizeGB"),
        ({}, {"K.networkPlugin": "cilium"}, [], "K.networkPlugin"),
        ({}, {"O.orchestratorVersion": "1.33.4"}, [], "O.orchestratorVersion"),
    ],
)
def test_a_change_that_a_running_cluster_could_not_follow_is_refused(before, after, stopped, path):
    assert full(path) in refusals(before, after, stopped)


def test_masters_may_shrink_and_a_restores_snapshot_may_be_forgotten():
    assert refusals({"M.count": 5}, {"M.count": 1}) == refusals(restore(1), restore(1, None)) == []


def test_a_pool_may_lag_and_then_keeps_its_machines_but_may_not_lead():
    lagging = plan({"O.orchestratorVersion": "1.35.1", "A.orchestratorVersion": "1.34.3"})
    assert lagging.pools[0].set_name == plan().pools[0].set_name
    assert "newer than the masters" in errors({"A.orchestratorVersion": "1.34.4"})[full("A.orchestratorVersion")].cause


def test_a_master_under_repair_goes_first():
    assert [slot.index for slot in plan({"M.repair": [2]}).roll_order] == [2, 0, 1]
    assert list(errors({"M.repair": [3]})) == [full("M.repair[0]")]
