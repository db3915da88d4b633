"""A master that has lost its data rejoins five real etcd members, of which another is down."""

import pytest

from tests.scripts.real_etcd import run_beside_etcd

pytestmark = pytest.mark.booted

SCENARIO = r"""
stop 3 4

(set_deadline 15 && rejoin) && exit 1
echo "first try: $(<"$RUN/cause")" && rm "$RUN/cause"
list_members 127.0.0.10
echo "members then: $(jq length "$RUN/members")"

start 4
set_deadline 60
rejoin
list_members 127.0.0.10
echo "learner: $(own_member .isLearner)"
[[ ! -e $REJOINING ]]
"""


def test_it_names_the_member_that_holds_it_up_and_goes_on_once_that_is_back(tmp_path, cannot_run):
    output = run_beside_etcd(tmp_path, cannot_run, SCENARIO, count=5, own_slot=3)
    assert "The etcd member at 127.0.0.14 is not healthy." in output.partition("first try:")[2]
    assert "members then: 4\n" in output and "learner: true\n" in output
