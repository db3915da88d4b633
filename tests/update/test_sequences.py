"""Seeded sequences of edits, failures, undos and lost machines, carried out on the model of a cluster."""

from contextlib import suppress
from dataclasses import replace

import pytest
from hypothesis import Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, precondition, rule, run_state_machine_as_test

from kubewright.plan.update import decisions, guards, pools
from kubewright.plan.update.observed import ObservedMachine
from tests.update import world
from tests.update.world import FIRST, FailedError, RefusedError, World

POSSIBLE_EDITS = [
    {"M.distro": "debian-13"},
    {"M.vmSize": "Standard_D4s_v5"},
    {"K.apiServerConfig": {"--v": "3"}},
    {"K.etcdDiskSizeGB": 512},
    {"K.serviceCidr": "10.1.0.0/16"},
    {"O.orchestratorVersion": "1.34.3"},
    {"M.count": 1},
    {"M.count": 3},
    {"M.count": 5},
    {"P.rotationProfile.certificateGeneration": 1},
    {"P.backupProfile": {"restoreEpoch": 1, "restoreSnapshot": "latest"}},
    {"P.backupProfile": {"restoreEpoch": 1}},
    {"P.backupProfile": {"restoreEpoch": 2, "restoreSnapshot": "latest"}},
    {"M.count": 1, "P.backupProfile": {"restoreEpoch": 1, "restoreSnapshot": "latest"}},
    {},
]
EDITS = st.sampled_from(POSSIBLE_EDITS)
STEPS = ["/preflight", "/rescue", "0/converge", "1/converge", "2/converge", "3/converge", "/admit", "/retire"]
FAILURES = st.tuples(st.sampled_from([None, None, None, *STEPS]), st.booleans())
SLOTS = st.integers(0, 2)


class Sequences(RuleBasedStateMachine):
    """`model` is the last that a preview accepted, and `finished` the last whose update succeeded."""

    def __init__(self):
        super().__init__()
        self.world, self.model, self.finished = World(), FIRST, None

    def up(self, model, failure=(None, False)):
        self.world.failing, self.world.fails_late = failure
        try:
            self.world.up(model)
        except FailedError:
            self.model = model
            raise
        self.model = self.finished = model
        self.assert_success_is_true()

    def assert_success_is_true(self):
        cluster, plan = self.world, self.world.plan
        assert all(cluster.vms[slot.index].is_running for slot in plan.masters.slots)
        assert set(cluster.members) == {slot.index for slot in plan.masters.slots}
        assert {disk.epoch for disk in cluster.disks.values()} == {plan.operations.epoch} == {max(cluster.epochs)}
        assert [(found.count, found.stopped) for found in cluster.sets.values()] == [(p.count, 0) for p in plan.pools]

    def lift(self):
        """A learner that can catch up is promoted by its master's own timer."""
        self.world.stuck.clear()
        for vm in self.world.vms.values():
            vm.is_running = True
        for slot, vm in self.world.vms.items():
            if (
                slot in self.world.members
                and vm.settings
                and self.world.disks[slot].has_data
                and self.world.has_quorum()
            ):
                self.world.members[slot] = True

    def can_lose(self, slot):
        return slot in self.world.vms and self.world.has_quorum(without=slot)

    @initialize(failure=FAILURES)
    def first_update(self, failure):
        with suppress(FailedError):
            self.up(FIRST, failure)

    @rule(edit=EDITS, failure=FAILURES)
    def edit(self, edit, failure):
        with suppress(FailedError, RefusedError):
            self.up(self.model | edit, failure)

    @precondition(lambda self: self.finished and self.model != self.finished)
    @rule()
    def undo(self):
        self.lift()
        with suppress(RefusedError):
            self.up(self.finished)

    @rule()
    def rerun(self):
        self.lift()
        self.up(self.model)

    @rule()
    def refresh(self):
        self.world.refresh()

    @rule(slot=SLOTS, fault=st.sampled_from(["stop", "delete", "learner"]))
    def lose_a_master(self, slot, fault):
        if not self.can_lose(slot):
            return
        if fault == "stop":
            self.world.vms[slot].is_running = False
        elif fault == "delete":
            del self.world.vms[slot]
        elif self.world.is_up(slot) and self.world.healthy() == set(self.world.members):
            self.world.members[slot] = False
            self.world.stuck.add(slot)

    @rule(stops=st.booleans())
    def lose_an_agent(self, stops):
        for name, found in self.world.sets.items():
            if found.count:
                self.world.sets[name] = replace(found, stopped=1) if stops else replace(found, count=found.count - 1)

    def teardown(self):
        self.rerun()
        self.rerun()
        written = len(self.world.journal)
        self.rerun()
        assert self.world.journal[written:] == [], "An update of a finished cluster wrote to it."


def search(examples, **options):
    run_state_machine_as_test(Sequences, settings=settings(max_examples=examples, stateful_step_count=8, **options))


def test_no_sequence_loses_the_quorum_strands_the_cluster_or_reports_a_false_success():
    search(2000, report_multiple_bugs=False)


def on_any_running_master(monkeypatch):
    """The check before a restart sits on a new VM that has no keys, and that master does not go first."""
    monkeypatch.setattr(ObservedMachine, "is_converged", property(lambda master: master.vm is not None))


def rescue_is_let_go(monkeypatch):
    rescues = decisions._rescues
    monkeypatch.setattr(
        decisions, "_rescues", lambda *a, **k: {slot: step for slot, step in rescues(*a, **k).items() if step.is_needed}
    )


def votes_are_not_counted(monkeypatch):
    safe = world.restart_is_safe
    monkeypatch.setattr(world, "restart_is_safe", lambda *arguments: safe(*arguments[:-1], 1))


def attempts_are_forgotten(monkeypatch):
    monkeypatch.setattr(guards, "unfinished_attempts", lambda observed: [])


def only_the_record_is_known(monkeypatch):
    monkeypatch.setattr(guards, "_check_first_update", lambda *arguments: None)


def agents_are_not_counted(monkeypatch):
    monkeypatch.setattr(pools, "_shortfall", lambda *arguments: {})


@pytest.mark.parametrize(
    ("take_out", "finding"),
    [
        (on_any_running_master, "has no keys|not safe"),
        (rescue_is_let_go, "already existing rescue"),
        (votes_are_not_counted, "which the quorum needed"),
        (attempts_are_forgotten, "an epoch that a disk has left behind"),
        (only_the_record_is_known, "another range|still serves the data"),
        (agents_are_not_counted, r"\(2, 0\)"),
    ],
)
def test_the_search_finds_each_fault_when_its_fix_is_taken_out(monkeypatch, take_out, finding):
    take_out(monkeypatch)
    # The first failure is the one that counts, and the teardown would hide it behind its own.
    monkeypatch.setattr(Sequences, "teardown", lambda self: None)
    with pytest.raises((AssertionError, FailedError), match=finding):
        search(6000, phases=[Phase.generate], report_multiple_bugs=False)


def test_an_unfinished_restore_that_loses_a_master_is_finished_with_another_edit():
    sequence = Sequences()
    sequence.up(FIRST)
    sequence.edit({"P.backupProfile": {"restoreEpoch": 1, "restoreSnapshot": "latest"}}, ("2/converge", True))
    sequence.lose_a_master(2, "delete")
    sequence.up(sequence.model | {"K.apiServerConfig": {"--v": "3"}})
    assert sequence.world.healthy() == {0, 1, 2}


def test_a_restore_that_began_before_any_master_converged_cannot_be_given_a_lower_epoch():
    sequence, failure = Sequences(), ("0/converge", False)
    sequence.first_update(failure)
    sequence.edit({"P.backupProfile": {"restoreEpoch": 2, "restoreSnapshot": "latest"}}, failure)
    with pytest.raises(RefusedError, match="epoch 2 has begun"):
        sequence.up(FIRST | {"P.backupProfile": {"restoreEpoch": 1, "restoreSnapshot": "latest"}})
