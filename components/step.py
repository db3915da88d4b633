"""A step of an update: a bundle, run on a VM as a managed Run Command."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import pulumi
from pulumi_azure_native import compute

from kubewright.plan.names import digest
from kubewright.plan.types import MOST_MASTERS, Plan, Slot
from kubewright.render.bundles import Bundle
from kubewright.render.delivery import SECRETS_PARAMETER, launch_script
from kubewright.render.windows.bundle import as_argument, windows_script

from .base import ClusterComponent
from .live import ATTEMPT_PARAMETER, LastRun, LiveCluster

_REPORT_SECONDS = 60
_SCRIPT = ["source", "timeoutInSeconds"]


@dataclass(frozen=True)
class StepTarget:
    """Where a step runs, and which try this is.

    A refresh makes Pulumi forget that a resource failed, so the attempt rises to make it run again.
    """

    vm: str
    name: str
    attempt: int
    move: int = 0


def own_target(live: LiveCluster, vm: str, action: str, *, ordered: bool = True) -> StepTarget:
    return StepTarget(vm, action, _next_attempt(live.last_run(vm, action, ordered=ordered)))


def any_running_target(
    live: LiveCluster, plan: Plan, action: str, *, again: bool = False, early: bool = False, ordered: bool = True
) -> StepTarget:
    """Stays with one master for as long as it runs. An `early` step cannot wait for a VM that the update creates.

    A Run Command that Pulumi lets go of stays on its VM, and the provider will not create over it. So each move starts
    a new term with a name of its own, and term n sits on slot n mod 5.
    """
    slots = plan.masters.slots

    def candidates(first: int) -> list[tuple[int, Slot]]:
        moves = range(first, first + MOST_MASTERS)
        return [(move, slots[move % MOST_MASTERS]) for move in moves if move % MOST_MASTERS < len(slots)]

    move = int(live.record["terms"].get(action, 0)) if live.record else 0
    # The record is not written when an update fails, so the step may have moved since.
    while later := [
        n for n, slot in candidates(move)[1:] if live.last_run(slot.name, f"{action}-{n}", ordered=ordered)
    ]:
        move = later[-1]
    usable = (
        target
        for target in candidates(move)
        if (live.is_running(target[1]) if early else not live.is_stopped(target[1]))
    )
    move, slot = next(usable, candidates(move)[0])
    name = f"{action}-{move}"
    last = live.last_run(slot.name, name, ordered=ordered)
    # An edit that failed halfway and was then undone leaves this step's inputs as they were, but not the cluster.
    return StepTarget(slot.name, name, _next_attempt(last, again=again or bool(last and last.overtaken)), move)


def _next_attempt(last: LastRun | None, *, again: bool = False) -> int:
    return 0 if last is None else last.attempt + (again or not last.succeeded)


class Step(ClusterComponent):
    """`triggers` are values whose change must run the step again. `fingerprint` changes whenever it does run.

    A `frozen` step keeps its first script, as a scale set does. A `settled` one does not run again at all.
    """

    type_token = "kubewright:index:Step"

    def __init__(
        self,
        name: str,
        plan: Plan,
        parent: pulumi.Resource,
        *,
        target: StepTarget,
        bundle: pulumi.Output[Bundle],
        after: Sequence[pulumi.Resource],
        triggers: Sequence[pulumi.Input[str]] = (),
        secrets: pulumi.Output[Mapping[str, object]] | None = None,
        frozen: bool = False,
        settled: bool = False,
        windows: bool = False,
    ) -> None:
        super().__init__(name, plan, parent)
        script = bundle.apply(lambda given: windows_script(given) if windows else launch_script(given))
        protected: pulumi.Output[str] | None = (
            None
            if secrets is None
            else pulumi.Output.secret(secrets.apply(lambda given: as_argument(given) if windows else json.dumps(given)))
        )
        # Azure may not rerun for a change of protected parameters alone. They are random keys, safe to hash.
        self.fingerprint: pulumi.Output[str] = pulumi.Output.unsecret(
            pulumi.Output.all(None if frozen else script, target.attempt, protected, *triggers).apply(digest)
        )
        self.command = compute.VirtualMachineRunCommandByVirtualMachine(
            name,
            # Plain names, so that replacing a VM does not first delete the steps that run on it.
            resource_group_name=plan.names.node_group,
            vm_name=target.vm,
            run_command_name=target.name,
            location=plan.location,
            source=compute.VirtualMachineRunCommandScriptSourceArgs(
                script=pulumi.Output.secret(script) if plan.has_secrets else script
            ),
            parameters=[
                compute.RunCommandInputParameterArgs(name=ATTEMPT_PARAMETER, value=str(target.attempt)),
                compute.RunCommandInputParameterArgs(name="KUBEWRIGHT_FINGERPRINT", value=self.fingerprint),
            ],
            protected_parameters=(
                None
                if protected is None
                else [compute.RunCommandInputParameterArgs(name=SECRETS_PARAMETER, value=protected)]
            ),
            async_execution=False,
            timeout_in_seconds=bundle.apply(lambda given: given.seconds + _REPORT_SECONDS),
            treat_failure_as_deployment_failure=True,
            # Deleting a Run Command needs a running VM. It goes with its VM anyway.
            opts=self._options(
                depends_on=list(after),
                retain_on_delete=True,
                ignore_changes=[*_SCRIPT, "vmName", "runCommandName", "parameters"]
                if settled
                else _SCRIPT
                if frozen
                else None,
            ),
        )
        self.register_outputs({})
