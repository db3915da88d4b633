"""Edits that a preview refuses for what earlier updates did. The way forward that each refusal names then works."""

import base64

import pytest

from tests.support.models import restore, rotation
from tests.update.world import FIRST, FailedError, RefusedError, World

UPGRADED = FIRST | {"O.orchestratorVersion": "1.34.3"}
SNAPSHOT = "20260101T000000Z-scheduled.db.gz"


def fail_at(cluster, step, model):
    cluster.failing = step
    with pytest.raises(FailedError, match="A fault"):
        cluster.up(model)
    cluster.failing = None


def assert_refused(cluster, model, words):
    written = len(cluster.journal)
    with pytest.raises(RefusedError, match=words):
        cluster.up(model)
    assert cluster.journal[written:] == []


def assert_finishes(cluster, model):
    cluster.up(model)
    assert cluster.healthy() == {0, 1, 2}


@pytest.fixture
def cluster():
    cluster = World()
    cluster.up(FIRST)
    return cluster


def test_containerds_folder_moves_only_with_new_vms(cluster):
    moved = FIRST | {"K.containerRuntimeConfig": {"dataDir": "/var/lib/containerd/own"}}
    assert_refused(cluster, moved, "A running master cannot move this")
    assert_refused(cluster, moved | {"M.vmSize": "Standard_D4s_v5"}, "A running master cannot move this")
    assert_finishes(cluster, moved | {"M.osDiskSizeGB": 200})
    assert sum(write.startswith("delete master") for write in cluster.journal) == 3


def test_another_snapshot_needs_another_epoch(cluster):
    cluster.up(FIRST | restore(1, "latest"))
    assert_refused(cluster, FIRST | restore(1, SNAPSHOT), "would restore nothing")
    assert_finishes(cluster, FIRST | restore(2, SNAPSHOT))
    assert {disk.epoch for disk in cluster.disks.values()} == {2}


def test_an_upgrade_is_undone_while_a_master_has_not_been_given_it(cluster):
    fail_at(cluster, "1/converge", UPGRADED)
    assert_finishes(cluster, FIRST)


@pytest.mark.parametrize("way_forward", [UPGRADED, FIRST | restore(1, "latest")], ids=["finish", "restore"])
def test_an_upgrade_that_reached_every_master_is_not_undone(cluster, way_forward):
    fail_at(cluster, "/retire", UPGRADED)
    assert_refused(cluster, FIRST, "Every master has been given 1.34.3")
    assert_finishes(cluster, way_forward)


def test_a_rotation_goes_no_two_stages_back_from_one_that_did_not_finish(cluster):
    cluster.up(FIRST | rotation(1, "trust"))
    fail_at(cluster, "1/converge", FIRST | rotation(1, "sign"))
    assert_refused(cluster, FIRST, "did not finish, so some masters may be there")
    assert_finishes(cluster, FIRST | rotation(1, "trust"))
    assert_finishes(cluster, FIRST)


@pytest.mark.parametrize("has_finished", [True, False])
def test_no_master_is_replaced_while_another_is_stopped(has_finished):
    cluster, replaced = World(), FIRST | {"M.distro": "debian-13"}
    if has_finished:
        cluster.up(FIRST)
    else:
        fail_at(cluster, "/retire", FIRST)
    cluster.vms[2].is_running = False
    assert_refused(cluster, replaced, "is stopped")
    cluster.vms[2].is_running = True
    assert_finishes(cluster, replaced)


def test_a_key_stays_once_an_unfinished_update_may_have_encrypted_with_it(cluster):
    writing = FIRST | {"K.etcdEncryptionKey": base64.b64encode(bytes(range(32))).decode()}
    reading = writing | {"K.encryptSecretsWith": "GeneratedKey"}
    cluster.up(reading)
    fail_at(cluster, "1/converge", writing)
    assert_refused(cluster, FIRST, "the key that this change takes away")
    assert_finishes(cluster, reading)
    assert_finishes(cluster, FIRST)
