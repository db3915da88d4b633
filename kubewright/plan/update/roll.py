"""What an update does to each master, and in which order."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from math import inf

from ..types import Plan, Slot
from .observed import Observed, ObservedMachine
from .record import were_masters_edited
from .targets import StepTarget, target_on
from .vm_changes import VmChange, WantedVm, vm_change

# The parameters of `converge`. The first three say what it set out to do, and its script reads the other two.
SETTINGS, KUBERNETES, EPOCH = "KUBEWRIGHT_SETTINGS", "KUBEWRIGHT_KUBERNETES", "KUBEWRIGHT_EPOCH"
NEXT, SERVING = "KUBEWRIGHT_NEXT", "KUBEWRIGHT_SERVING"


@dataclass(frozen=True)
class MasterSettings:
    """What the masters should be: their VM, and a digest of all that `converge` gives them."""

    vm: WantedVm
    digest: str


@dataclass(frozen=True)
class MasterChange:
    """What an update does to one master. `is_lost` is for a master that the cluster had, and whose VM is gone."""

    slot: Slot
    change: VmChange
    target: StepTarget
    is_lost: bool

    @property
    def restarts(self) -> bool:
        return self.change in ("replace", "resize")


def parameter(master: ObservedMachine, name: str) -> str | None:
    return master.runs["converge"].parameters.get(name) if "converge" in master.runs else None


def is_serving(plan: Plan, observed: Observed) -> bool:
    """Whether there is a quorum to keep. A cluster that is still being formed, or restored, has none."""
    epoch, masters = plan.operations.epoch, [observed.master(slot.index) for slot in plan.masters.slots]
    if observed.record and observed.record["epoch"] == epoch:
        return True
    current = [master for master in masters if parameter(master, EPOCH) == str(epoch)]
    # Each of these outlives the loss of the VM that holds another.
    is_formed = masters[-1] in current and masters[-1].is_converged and masters[-1].is_running
    admits = (run for master in masters for name, run in master.runs.items() if name.startswith("admit-"))
    was_admitted = any(run.parameters.get(EPOCH) == str(epoch) for run in admits)
    return is_formed or was_admitted or any(parameter(master, SERVING) == "true" for master in current)


def plan_roll(plan: Plan, observed: Observed, settings: MasterSettings) -> list[MasterChange]:
    """Every master, in the order in which they change."""
    edited, serving = were_masters_edited(observed.record, plan), is_serving(plan, observed)
    known = observed.record["masters"] if observed.record else len(plan.masters.slots) * serving
    changes = {}
    for slot in plan.masters.slots:
        master = observed.master(slot.index)
        change = vm_change(settings.vm, master.vm, was_edited=edited)
        target = target_on(slot.name, "converge", master.runs.get("converge"))
        changes[slot.index] = MasterChange(slot, change, target, is_lost=master.vm is None and slot.index < known)
    has_grown = any(observed.master(index).vm for index in changes if index >= known)

    def is_due(index: int) -> bool:
        master = observed.master(index)
        is_current = master.is_converged and parameter(master, SETTINGS) == settings.digest
        return changes[index].change in ("create", "replace", "resize") or not is_current

    def rank(index: int) -> tuple[bool, bool, float]:
        # A master that is down goes first, since no other may restart until it is back. Of several, the one that
        # failed first is the likely cause of the others' failures.
        master = observed.master(index)
        is_down = not master.is_converged and (index < known or has_grown)
        ended = master.runs["converge"].ended if "converge" in master.runs else None
        down_since = (ended.timestamp() if ended else 0) if is_down else inf
        return not changes[index].is_lost, index not in plan.operations.repair, down_since

    # Only the first master forms or restores a cluster, so until then the order is that of the slots.
    order = sorted(changes, key=rank) if serving else list(changes)
    due = list(filter(is_due, order))
    if serving and due == sorted(due) and not plan.operations.repair:
        order = sorted(order, key=lambda index: (not changes[index].is_lost, index))
    common = {SETTINGS: settings.digest, KUBERNETES: plan.software.kubernetes, EPOCH: str(plan.operations.epoch)}
    following = dict(zip(due, [*map(str, due[1:]), "none"], strict=False))

    def parameters(index: int) -> Mapping[str, str]:
        if index in following:
            return {**common, NEXT: following[index], SERVING: str(serving).lower()}
        # Any other value would run it again.
        return {name: parameter(observed.master(index), name) or "" for name in (*common, NEXT, SERVING)}

    return [
        replace(changes[index], target=replace(changes[index].target, parameters=parameters(index))) for index in order
    ]
