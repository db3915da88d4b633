"""Sequences on the real engine, without machines. Each update must end, and write, as it does on the model."""

import json
import random
import re

import pytest

from tests.support.lab import LabDriver
from tests.update.test_sequences import POSSIBLE_EDITS, STEPS
from tests.update.world import FIRST, FailedError, RefusedError, World

pytestmark = pytest.mark.engine

RESTORE = {"restoreEpoch": 1, "restoreSnapshot": "latest"}


class Both:
    def __init__(self, folder):
        self.lab, self.world, self.model = LabDriver(folder), World(scripts_run=False), FIRST

    def up(self, edit, failing=None):
        model, self.world.failing, self.world.journal = self.model | edit, failing, []
        try:
            self.world.up(model)
            outcome = "finished"
        except (FailedError, RefusedError) as error:
            outcome = type(error).__name__
        since = len(self.lab.journal()) if self.lab.folder.exists() else 0
        if failing:
            self.lab.run("fault", "failed-script", failing)
        self.lab.changes = dict(model)
        self.said = self.lab.up(ok=outcome == "finished").text
        if failing:
            self.lab.run("fault", "lift")
        assert ("cannot be built" in self.said) == (outcome == "RefusedError"), self.said
        written = [write for write in self.lab.writes(since) if re.fullmatch(r"\w+ (\d/.*|master-\d)", write)]
        assert comparable(written, model) == comparable(self.world.journal, model)
        self.model = self.model if outcome == "RefusedError" else model
        return outcome


def comparable(writes, model):
    """What runs side by side has no order, and Pulumi deletes a surplus master's VM by itself."""
    surplus = [f"delete master-{slot}" for slot in range(model.get("M.count", 3), 5)]
    return sorted(write for write in writes if write not in surplus), [
        write for write in writes if "/converge" in write
    ]


def test_the_reported_sequences(tmp_path):
    both = Both(tmp_path)
    both.up({})
    # A master's new VM fails to converge, and the edit is undone.
    assert both.up({"M.distro": "debian-13"}, "1/converge") == "FailedError"
    report = both.said.partition("Diagnostics:")[2]
    assert "'converge' on k8s-master-57187591-1 failed.\n    A fault of the lab" in report and "{" not in report
    assert both.up({"M.distro": None}) == "finished"
    assert both.world.journal[1:4] == ["delete master-1", "create master-1", "create 1/converge"]
    # A restore fails at its end, and cannot be undone. Another follows once its snapshot has left the model.
    assert both.up({"P.backupProfile": RESTORE}, "/retire") == "FailedError"
    assert both.up({"P.backupProfile": None}) == "RefusedError"
    assert both.up({}) == both.up({"P.backupProfile": {"restoreEpoch": 1}}) == "finished"
    assert both.up({"P.backupProfile": RESTORE | {"restoreEpoch": 2}, "M.count": 1}) == "finished"
    assert sum("rescue" in write for write in both.world.journal) == 3


@pytest.mark.long
@pytest.mark.parametrize("seed", range(4))
def test_a_random_sequence(tmp_path, seed):
    both, choices = Both(tmp_path), random.Random(seed)
    both.up({})
    for _ in range(5):
        both.up(json.loads(json.dumps(choices.choice(POSSIBLE_EDITS))), choices.choice([None, *STEPS]))
    assert both.up({}) == "finished"
