"""The check that comes before any master's VM is touched, and the snapshot before an upgrade."""

from functools import partial

import pulumi

from kubewright.plan.types import Plan
from kubewright.render.actions.preflight_and_rescue import preflight_bundle

from .live import LiveCluster
from .step import Step, any_running_target
from .volumes import will_restart


class Preflight:
    """A step only of the updates that need it. Afterwards it stays as it is, since removing it would be a change."""

    def __init__(self, plan: Plan, live: LiveCluster) -> None:
        self._plan, record = plan, live.record
        missing = {slot.index for slot in plan.masters.slots if live.vms[slot.name] is None}
        edited = live.were_masters_edited
        restarting = [
            slot.index for slot in plan.roll_order if will_restart(plan, live.vms[slot.name], was_edited=edited)
        ]
        self._restarting = frozenset({*missing, *restarting[:1]}) if restarting else None
        self._upgrades = bool(record and record["kubernetes"] != plan.software.kubernetes)
        # A cluster that was never finished, or that is being restored, has no health to keep.
        is_serving = (
            record and record["epoch"] == plan.operations.epoch and any(map(live.is_running, plan.masters.slots))
        )
        self.is_needed = bool(is_serving and (restarting or self._upgrades))
        self.target = any_running_target(
            live, plan, "preflight", again=self.is_needed, early=self.is_needed, ordered=False
        )
        last = live.last_run(self.target.vm, self.target.name, ordered=False)
        self.is_declared = self.is_needed or bool(last or (record and "preflight" in record["terms"]))
        self._is_settled = not self.is_needed and (last is None or last.succeeded)

    def declare(
        self, name: str, parent: pulumi.Resource, with_addresses: pulumi.Output[Plan], after: list[pulumi.Resource]
    ) -> pulumi.Resource:
        restarting, upgrades = (self._restarting, self._upgrades) if self.is_needed else (None, False)
        bundle = with_addresses.apply(partial(preflight_bundle, restarting=restarting, upgrades=upgrades))
        step = Step(name, self._plan, parent, target=self.target, bundle=bundle, after=after, settled=self._is_settled)
        return step.command
