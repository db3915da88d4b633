"""Seeded sequences of edits, failures, undos and lost machines on three masters, under a writing client.

Nothing is mended between two steps, unless the next would take the quorum. Each sequence ends with a plain rerun.
"""

import random

import pytest

from tests.support.cluster import assert_whole, marked_cluster, voting_members
from tests.support.lab import eventually
from tests.support.load import start_guarded_workload, under_load
from tests.support.models import NO_ADDONS, pool

pytestmark = [pytest.mark.booted, pytest.mark.long]

FIRST = {"P.agentPoolProfiles": [pool("general", 2)], "K.addons": NO_ADDONS}
# An edit gives a setting the other of its two values. The first is the one that the cluster starts with.
VALUES = {
    "K.apiServerConfig": (None, {"--v": "2"}),
    "M.vmSize": ("Standard_D2s_v5", "Standard_D4s_v5"),
    "M.distro": (None, "debian-13"),
    "A.count": (2, 3),
    "A.vmSize": ("Standard_D2s_v5", "Standard_D4s_v5"),
}
CONVERGES = ["0/converge", "1/converge", "2/converge"]
# The scripts that an edit runs, by the first letter of its setting.
SCRIPTS = {"K": CONVERGES, "M": ["/preflight", *CONVERGES], "A": ["/retire"]}


def draw_steps(seed):
    """Each step is the name of a method of `Sequence`, and its arguments."""
    choices, steps = random.Random(seed), []
    while len(steps) < 3:
        setting = choices.choice(list(VALUES))
        failed_edit = ("edit", setting, choices.choice(SCRIPTS[setting[0]]))
        steps += choices.choice(
            [
                [("edit", setting)],
                [failed_edit],
                [failed_edit, ("undo",)],
                [failed_edit, ("refresh",)],
                [("lose_a_master", choices.choice(["delete-vm", "wipe-disk", "reboot"]), choices.randrange(3))],
                [("lose_an_agent", choices.choice(["delete-vm", "stop"]))],
            ]
        )
    return steps


class Sequence:
    """`finished` is the last model whose update succeeded."""

    def __init__(self, lab):
        self.lab, self.finished = lab, dict(lab.changes)

    def rerun(self, changes=None):
        self.lab.up(changes)
        self.finished = dict(self.lab.changes)

    def edit(self, setting, failing_script=None):
        """The update fails if it comes to that script, and for no other reason."""
        first, other = VALUES[setting]
        if failing_script:
            self.lab.run("fault", "failed-script", failing_script)
        update = self.lab.up({setting: other if self.lab.changes[setting] == first else first}, ok=None)
        self.lab.run("fault", "lift")
        assert bool(update.returncode) == ("A fault of the lab failed this script" in update.text), update.text[-6000:]
        if not update.returncode:
            self.finished = dict(self.lab.changes)

    def undo(self):
        self.rerun(self.finished)

    def refresh(self):
        self.lab.run("pulumi", "refresh", "--yes", "--skip-preview")

    def lose_a_master(self, fault, slot):
        try:
            self.assert_three_voters_answer()
        except AssertionError:
            self.rerun()
            eventually(self.assert_three_voters_answer, 300)
        self.lab.run("fault", fault, self.lab.masters()[slot])

    def lose_an_agent(self, fault):
        self.lab.run("fault", fault, self.lab.agents()[0])

    def assert_three_voters_answer(self):
        assert [len(voting_members(self.lab, master)) for master in self.lab.masters()] == [3, 3, 3]


@pytest.fixture(scope="module")
def lab(new_booted_lab):
    lab = new_booted_lab(FIRST | {setting: first for setting, (first, _) in VALUES.items()})
    with marked_cluster(lab):
        yield lab


@pytest.mark.parametrize("seed", range(20), ids="seed_{:02}".format)
def test_a_sequence_ends_healthy_and_loses_no_write(lab, seed, figure):
    start_guarded_workload(lab)
    sequence = Sequence(lab)
    with under_load(lab, f"sequence-{seed}", figure, least_ready=0):
        for name, *arguments in [*draw_steps(seed), ("rerun",)]:
            print(name, *arguments)
            getattr(sequence, name)(*arguments)
        eventually(sequence.assert_three_voters_answer, 300)
        assert_whole(lab)
    assert len(lab.agents()) == lab.changes["A.count"]
