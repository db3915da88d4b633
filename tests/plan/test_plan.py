import pytest

from kubewright.plan.machines.sizes import size_traits
from tests.support.models import plan, pool


def scale_set(changes=None):
    return next(item.set_name for item in plan(changes).pools if item.name == "general")


def test_the_examples_names_never_change():
    """A new name is a replacement in every existing stack."""
    result = plan()
    assert [slot.name for slot in result.masters.slots] == [f"k8s-master-57187591-{slot}" for slot in range(3)]
    assert (scale_set(), result.names.storage_account) == ("k8s-general-690873b0-vmss", "k8s369efb312cd1209866709")


@pytest.mark.parametrize(
    "changes",
    [
        {"A.count": 40},
        {"M.count": 5, "M.vmSize": "Standard_D8s_v5"},
        {"tags": {"a": "b"}, "A.customVMTags": {"c": "d"}},
        {"K.apiServerConfig": {"--v": "3"}, "K.bootstrapTimeoutSeconds": 100},
        {"P.agentPoolProfiles": [pool("first"), pool("general", 2)]},
    ],
)
def test_a_pool_keeps_its_machines_when_nothing_on_them_changes(changes):
    assert scale_set(changes) == scale_set()


@pytest.mark.parametrize(
    "changes",
    [
        {"O.orchestratorVersion": "1.34.4"},
        {"A.generation": 1},
        {"A.imageVersion": "24.04.202601010"},
        {"A.customNodeTaints": ["a:NoSchedule"]},
        {"L.adminUsername": "operator"},
        {"K.downloads.runc.version": "1.4.1"},
        {"P.mirrorProfile.registries": {"docker.io": "https://mirror.test"}},
    ],
)
def test_a_pool_is_replaced_when_something_on_its_machines_changes(changes):
    assert scale_set(changes) != scale_set()


@pytest.mark.parametrize(
    ("size", "premium", "arm", "first_generation"),
    [
        ("Standard_D2_v3", False, False, True),
        ("Standard_D2", False, False, True),
        ("Standard_A2m_v2", False, False, True),
        ("Standard_DS2_v2_Promo", True, False, False),
        ("Standard_D2_v5", False, False, False),
        ("Standard_E8-4ds_v5", True, False, False),
        ("Standard_NC4as_T4_v3", True, False, False),
        ("Standard_B2pts_v2", True, True, False),
    ],
)
def test_a_sizes_name_gives_its_traits(size, premium, arm, first_generation):
    traits = size_traits(size)
    assert (traits.premium_storage, traits.arm, traits.first_generation_only) == (premium, arm, first_generation)
