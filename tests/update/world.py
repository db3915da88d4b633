"""A small model of Azure, of Pulumi's state and of etcd, on which the product's own decisions are carried out.

test_model_against_engine.py holds it to the real engine, and tests/scripts/test_quorum.py its gate to the real script.
"""

import json
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from functools import cache
from itertools import count

from kubewright.model.problems import Problems
from kubewright.plan.update import decisions, guards, roll
from kubewright.plan.update.observed import ATTEMPT_PARAMETER, Observed, ObservedDisk, ObservedMachine, ObservedSet, Run
from kubewright.plan.update.vm_changes import ObservedVm
from kubewright.render.actions.converge import master_settings
from tests.support.models import NO_ADDONS
from tests.support.models import plan as build_plan

START = datetime(2026, 1, 1, tzinfo=UTC)
FIRST = {"O.orchestratorVersion": "1.33.4", "K.addons": NO_ADDONS}


class RefusedError(Exception):
    """At preview, before any write."""


class FailedError(Exception):
    """An update that ended early."""


@cache
def planned(changes):
    plan = build_plan(json.loads(changes))
    return plan, master_settings(plan)


def restart_is_safe(members, healthy, restarting, excused, masters):
    """`members` says of each whether it votes."""
    voters = {slot for slot, votes in members.items() if votes}
    keeps_quorum = len((voters & healthy) - restarting) > len(voters) // 2
    return voters <= healthy | restarting | excused and (
        keeps_quorum or masters == 1 or len(voters) == 1 or not voters & restarting
    )


@dataclass
class Vm:
    seen: ObservedVm
    unique_id: str
    is_running: bool = True
    settings: str | None = None
    runs: dict = field(default_factory=dict)


@dataclass
class Disk:
    size_gb: int
    was_attached: bool = False
    epoch: int = 0
    has_data: bool = False


class World:
    """With `scripts_run` off it is like a lab without machines: a script does nothing, and succeeds."""

    def __init__(self, scripts_run=True):
        self.scripts_run, self.clock = scripts_run, count()
        self.record = self.intent = self.formed = None
        self.vms, self.disks, self.sets, self.steps, self.members = {}, {}, {}, {}, {}
        self.stuck, self.stored_vms, self.epochs, self.journal = set(), set(), set(), []
        self.failing = self.fails_late = None

    # What etcd is like.

    def is_up(self, slot):
        vm = self.vms.get(slot)
        return bool(vm and vm.is_running and vm.settings and self.disks[slot].has_data and self.members.get(slot))

    def has_quorum(self, without=None):
        voters = [slot for slot, votes in self.members.items() if votes]
        return sum(self.is_up(slot) for slot in voters if slot != without) > len(voters) // 2

    def healthy(self):
        return set(filter(self.is_up, self.members)) if self.has_quorum() else set()

    def take_down(self, slot):
        is_needed = slot in self.healthy() and not self.has_quorum(without=slot)
        is_guarded = self.is_served and len(self.plan.masters.slots) > 1 and sum(self.members.values()) > 1
        assert not (is_needed and is_guarded), f"The update took down master {slot}, which the quorum needed."

    # An update.

    def observe(self):
        masters = {
            slot: ObservedMachine(vm.seen, "running" if vm.is_running else "stopped", vm.unique_id, self.runs_of(vm))
            for slot, vm in self.vms.items()
        }
        planned_slots = range(len(self.plan.masters.slots))
        is_restore = self.plan.operations.epoch > (self.record or {}).get("epoch", 0)
        return Observed(
            self.record,
            self.intent,
            {slot: masters.get(slot, ObservedMachine()) for slot in (range(5) if is_restore else planned_slots)},
            {slot: ObservedDisk(d.size_gb, d.was_attached) for slot, d in self.disks.items() if slot in planned_slots},
            sets={pool.set_name: self.sets[pool.set_name] for pool in self.plan.pools if pool.set_name in self.sets},
        )

    @staticmethod
    def runs_of(vm):
        """Azure has no result for a VM that is stopped."""
        return {name: run if vm.is_running else Run(True, run.parameters) for name, run in vm.runs.items()}

    def refresh(self):
        self.stored_vms &= self.vms.keys()
        self.steps = {
            key: step for key, step in self.steps.items() if step[1] in getattr(self.vms.get(step[0]), "runs", ())
        }

    def up(self, changes):
        self.plan, self.settings = plan, settings = planned(json.dumps(changes, sort_keys=True))
        observed, problems = self.observe(), Problems()
        update = decisions.plan_update(plan, observed, settings)
        guards.check_update(plan, observed, update, problems)
        if errors := [problem for problem in problems if problem.severity == "error"]:
            raise RefusedError(str(errors[0]))
        self.is_served = bool(self.record and self.record["epoch"] == plan.operations.epoch)
        self.declared, self.fingerprints = set(), {}
        for stage in update.stages:
            self.run_stage(stage, update)
        converges = [self.fingerprints[f"converge-{slot.index}"] for slot in plan.masters.slots]
        self.step("admit", update.admit, [converges, [pool.set_name for pool in plan.pools]], self.needs_api)
        for pool in plan.pools:
            self.sets.setdefault(pool.set_name, ObservedSet(pool.count))
        self.step("retire", update.retire, [self.fingerprints["admit"], [p.count for p in plan.pools]], self.retire)
        self.record = json.loads(json.dumps(update.record))
        self.steps = {key: step for key, step in self.steps.items() if key in self.declared}
        self.sets = {pool.set_name: self.sets[pool.set_name] for pool in plan.pools}
        for slot in range(len(plan.masters.slots), 5):
            self.vms.pop(slot, None), self.disks.pop(slot, None), self.stored_vms.discard(slot)

    def run_stage(self, stage, update):
        changes = [update.masters[slot] for kind, slot in stage if kind == "master"]
        if changes and update.has_nothing_to_lose:
            for change in update.masters.values():
                if change.slot.index not in self.vms:
                    self.change_vm(change)
        for change in changes * (not update.has_nothing_to_lose):
            self.change_vm(change)
        if len(changes) > 1 and self.scripts_run:
            # Side by side, each has its keys while it waits for the others.
            for change in changes:
                self.vms[change.slot.index].settings = "starting"
        self.side_by_side = {change.slot.index for change in changes} if len(changes) > 1 else set()
        for kind, slot in stage:
            if kind == "intent":
                self.intent = json.loads(json.dumps(update.intent))
            elif kind == "master":
                target = update.masters[slot].target
                inputs = [self.settings.digest, self.vms[slot].unique_id]
                self.step(f"converge-{slot}", target, inputs, lambda at, target=target: self.converge(at, target))
            else:
                step = update.preflight if kind == "preflight" else update.rescues[slot]
                effect = self.rescue if kind == "rescue" else lambda at: self.preflight(at, update.preflight_work)
                self.step(f"{kind}-{slot}", step.target, [step.unique_id, update.preflight_work], effect, step.is_idle)

    def change_vm(self, change):
        slot, wanted, size = change.slot.index, self.settings.vm, self.plan.masters.etcd_disk_size_gb
        disk = self.disks.setdefault(slot, Disk(size))
        assert disk.size_gb <= size or not disk.was_attached, "Azure cannot shrink a disk."
        disk.size_gb, disk.was_attached = size, True
        if change.restarts:
            self.take_down(slot)
        if change.change == "replace":
            self.journal.append(f"delete master-{slot}")
        if change.change in ("create", "replace"):
            blank = dict.fromkeys(ObservedVm.__annotations__) | {"luns": wanted.luns, "identities": 1}
            self.vms[slot] = Vm(ObservedVm(**blank), str(next(self.clock)))
            self.stored_vms.add(slot)
        if change.change != "keep":
            self.journal.append(f"{'create' if change.change in ('create', 'replace') else 'update'} master-{slot}")
            self.vms[slot].seen = replace(self.vms[slot].seen, size=wanted.machine.size, tags=wanted.tags)

    def step(self, key, target, inputs, effect, settled=False):
        fingerprint = self.fingerprints[key] = hash(repr([inputs, target.attempt]))
        slot, key = int(target.vm[-1]), f"{key}-move-{target.move}"
        vm, stored, self.declared = self.vms.get(slot), self.steps.get(key), self.declared | {key}
        wanted = (slot, target.name, fingerprint, dict(target.parameters))
        if stored and (settled or stored == wanted):
            assert settled or (vm and target.name in vm.runs), f"{key} was left out, and has never run on this VM."
            return
        exists = bool(vm and target.name in vm.runs)
        assert not exists or (stored and stored[:2] == wanted[:2]), f"Cannot create the already existing {key}."
        if not (vm and vm.is_running):
            raise FailedError(f"{target.vm} is not running.")
        self.steps[key] = wanted
        self.journal.append(f"{'update' if exists else 'create'} {slot}/{target.name}")
        parameters = {ATTEMPT_PARAMETER: str(target.attempt), **target.parameters}
        run = vm.runs[target.name] = Run(False, parameters, START + timedelta(seconds=next(self.clock)))
        fails = self.failing and self.failing in f"{target.vm}/{target.name}"
        if self.scripts_run and (not fails or self.fails_late):
            effect(slot)
        if fails:
            raise FailedError(f"A fault failed {key}.")
        vm.runs[target.name] = replace(run, succeeded=True, output="Done" * self.scripts_run)

    # The scripts.

    def gate(self, restarting, serving=True):
        masters = len(self.plan.masters.slots)
        excused = {*self.plan.operations.repair, *range(masters if serving else 0, 5), *self.side_by_side}
        healthy = self.healthy()
        if not healthy or not restart_is_safe(
            self.members, healthy, set(restarting), excused, masters if serving else 1
        ):
            raise FailedError("A restart is not safe.")

    def preflight(self, slot, work):
        if (work.restarting is not None or work.upgrades) and not (self.vms[slot].settings and self.healthy()):
            raise FailedError("The check has no keys, or finds no healthy member.")
        if work.restarting is not None:
            self.gate(work.restarting)

    def rescue(self, slot):
        if self.plan.operations.restore_snapshot and self.disks[slot].epoch < self.plan.operations.epoch:
            self.disks[slot].epoch, self.disks[slot].has_data = self.plan.operations.epoch, False

    def converge(self, slot, target):
        vm, disk, epoch = self.vms[slot], self.disks[slot], self.plan.operations.epoch
        serving, following = target.parameters[roll.SERVING] == "true", target.parameters[roll.NEXT]
        assert disk.epoch <= epoch, "The model was accepted with an epoch that a disk has left behind."
        lasting = self.plan.addresses.services
        assert self.formed in (None, lasting), "The model was accepted with another range than the cluster has."
        if vm.settings != self.settings.digest and slot in self.healthy():
            self.gate([slot], serving)
            self.take_down(slot)
        vm.settings = self.settings.digest
        if disk.epoch < epoch or (self.has_quorum() and slot not in self.members):
            disk.epoch, disk.has_data = epoch, False
        if not disk.has_data and self.has_quorum():
            assert epoch in self.epochs, "A master joined a cluster that still serves the data from before the restore."
            self.members[slot], disk.has_data = slot not in self.stuck, True
        elif not disk.has_data and slot == 0 and epoch not in self.epochs:
            self.members, disk.has_data, self.formed = {0: True}, True, lasting
            self.epochs.add(epoch)
        if slot in self.members and slot not in self.stuck and self.has_quorum():
            self.members[slot] = True
        if slot not in self.healthy() and not self.side_by_side:
            raise FailedError("This member does not vote.")
        self.gate([] if following == "none" else [int(following)], serving)

    def needs_api(self, slot):
        if not {each.index for each in self.plan.masters.slots} <= self.healthy():
            raise FailedError("A master is not usable.")

    def retire(self, slot):
        self.sets |= {pool.set_name: ObservedSet(pool.count) for pool in self.plan.pools}
        for surplus in sorted((each for each in self.members if each >= len(self.plan.masters.slots)), key=self.is_up):
            if not self.has_quorum():
                raise FailedError("There is no quorum.")
            del self.members[surplus]
            self.vms.pop(surplus, None)
        self.needs_api(slot)
