"""The script's verdict on a restart, for every small cluster, against the model's."""

import json
import subprocess
from itertools import combinations_with_replacement, product

import pytest

from tests.support.models import ROOT
from tests.update.world import restart_is_safe

KINDS = [dict(zip(("isLearner", "isHealthy", "isExcused"), kind, strict=True)) for kind in [
    (False, True, False), (False, False, False), (False, False, True), (True, False, False)
]]  # fmt: skip


def verdicts(clusters, planned):
    script = f"source {ROOT}/scripts/linux/lib/control_plane/quorum.sh; restart_verdict {planned}"
    said = subprocess.check_output(["bash", "-c", script], input="\n".join(map(json.dumps, clusters)), text=True)
    return said.splitlines()


@pytest.mark.parametrize("planned", [1, 3, 5])
def test_the_script_and_the_model_agree(planned):
    clusters = [
        [kind | {"address": slot, "restarts": slot == restarting} for slot, kind in enumerate(kinds)]
        for size, restarting in product(range(1, 6), range(6))
        for kinds in combinations_with_replacement(KINDS, size)
    ]
    for cluster, verdict in zip(clusters, verdicts(clusters, planned), strict=True):
        healthy, restarting, excused = (
            {m["address"] for m in cluster if m[key]} for key in ("isHealthy", "restarts", "isExcused")
        )
        members = {member["address"]: not member["isLearner"] for member in cluster}
        assert (verdict == "") == restart_is_safe(members, healthy, restarting, excused, planned), cluster


def test_one_of_two_voters_may_not_restart_and_the_learner_is_named():
    cluster = [KINDS[0] | {"address": "a", "restarts": True}, KINDS[0] | {"address": "b"}, KINDS[3] | {"address": "c"}]
    assert verdicts([cluster], 3) == [
        "The restart would leave 1 healthy of 2 voting etcd members, and a quorum is 2. "
        "The member at c is only a learner."
    ]
