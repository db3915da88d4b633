"""What an update does to a VM, for each thing that Azure may say of it."""

from dataclasses import replace

import pytest

from kubewright.plan.machines.sizes import can_resize
from kubewright.plan.update.vm_changes import MARK_TAG, ObservedVm, WantedVm, vm_change
from tests.support.models import errors, plan, warnings


def wanted(changes=None):
    result = plan(changes)
    return WantedVm(result.masters.machine, result.access.admin, result.access.ssh_keys, {}, frozenset({0}), 1)


BUILT = wanted()
VM = ObservedVm(
    size="Standard_D2s_v5",
    tags=BUILT.tags,
    has_failed=False,
    image=BUILT.machine.image,
    admin=BUILT.admin,
    ssh_keys=BUILT.ssh_keys,
    os_disk_gb=30,
    os_disk_type="Premium_LRS",
    os_disk_caching="ReadWrite",
    encryption_at_host=False,
    ultra_ssd=False,
    luns=frozenset({0, 1}),
    identities=1,
)
DEALLOCATED = {"os_disk_gb": None, "os_disk_type": None}
REPLACING = [
    {"M.distro": "debian-13"},
    {"M.imageVersion": "1.2.3"},
    {"M.osDiskSizeGB": 64},
    {"M.osDiskCachingType": "ReadOnly"},
    {"M.encryptionAtHost": True},
    {"L.adminUsername": "another"},
    {"M.vmSize": "Standard_D2s_v6"},
    {"M.vmSize": "Standard_D2ds_v5"},
]


@pytest.mark.parametrize(
    ("seen", "expected"),
    [
        ({}, "keep"),
        (DEALLOCATED, "keep"),
        ({"os_disk_gb": 128, "size": "standard_d2s_v5", "identities": 2}, "keep"),
        ({"tags": {}}, "update"),
        ({"tags": {}, **DEALLOCATED}, "update"),
        ({"tags": BUILT.tags | {"by": "a policy"}}, "update"),
        ({"luns": frozenset({1})}, "update"),
        ({"identities": 0}, "update"),
        ({"has_failed": True}, "update"),
        ({"size": "Standard_D8s_v5"}, "resize"),
        ({"tags": {MARK_TAG: "of an edit that was undone"}}, "replace"),
    ],
)
def test_with_the_model_unchanged(seen, expected):
    assert vm_change(BUILT, replace(VM, **seen), was_edited=False) == expected


@pytest.mark.parametrize("changes", REPLACING, ids=str)
@pytest.mark.parametrize("tags", [BUILT.tags, {}], ids=["marked", "with its tags removed"])
def test_what_azure_cannot_change_replaces_it(changes, tags):
    assert vm_change(wanted(changes), replace(VM, tags=tags), was_edited=True) == "replace"


def test_a_resize_that_failed_is_still_a_resize_though_azure_shows_the_new_size():
    failed = replace(VM, size="Standard_D4s_v5", has_failed=True)
    assert vm_change(wanted({"M.vmSize": "Standard_D4s_v5"}), failed, was_edited=True) == "resize"


@pytest.mark.parametrize(
    ("old", "new", "allowed"),
    [
        ("D4s_v5", "E8s_v4", True),
        ("D4s_v3", "D4ds_v5", True),
        ("D4s_v6", "D8as_v7", True),
        ("D4ps_v5", "D4ps_v6", True),
        ("D4s_v5", "D4s_v6", False),
        ("D4s_v3", "D4s_v5", False),
        ("B2ms", "B2s_v2", False),
    ],
)
def test_a_resize_keeps_the_disk_controller_and_the_local_disk(old, new, allowed):
    assert (
        can_resize(f"Standard_{old}", f"Standard_{new}") == can_resize(f"Standard_{new}", f"Standard_{old}") == allowed
    )


@pytest.mark.parametrize(
    ("distro", "given", "made"),
    [
        ("azurelinux-3", 0, 30),
        ("azurelinux-3", 64, 64),
        ("flatcar", 0, 35),
        ("flatcar", 30, 35),
        ("debian-13", 0, None),
    ],
)
def test_a_new_os_disk_has_room_for_its_image_and_a_node(distro, given, made):
    changes = {"A.distro": distro, "A.osDiskSizeGB": given}
    assert plan(changes).pools[0].machine.new_os_disk_gb == made
    assert ("properties.agentPoolProfiles[0].osDiskSizeGB" in warnings(changes)) == (given == 30)


def test_a_domain_join_is_refused_on_azure_linux():
    realm = {"L.customSearchDomain": {"name": "a.test", "realmUser": "me", "realmPassword": "word"}}
    (problem,) = errors(realm | {"A.distro": "azurelinux-3"}).values()
    assert "no sssd" in problem.cause
