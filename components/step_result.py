"""Reads how a step ended, and fails the update with the script's own report.

Azure can fail the Run Command itself, but then the report reaches the user as one line of JSON inside an error.
"""

import asyncio
from importlib import metadata
from typing import Any

import pulumi
from pulumi_azure_native import compute

from kubewright.machine_output import printable
from kubewright.plan.types import Names, Plan
from kubewright.plan.update.observed import FINGERPRINT_PARAMETER, UNFINISHED
from kubewright.plan.update.targets import StepTarget

from .live import is_missing
from .long_roll import resume_roll

_READ = "azure-native:compute:getVirtualMachineRunCommandByVirtualMachine"
# A script starts a line of its output with this to have it shown.
_WARNING = "Warning: "
# The guest agent's report can reach the instance view a little after the operation has ended.
_PAUSES = (2, 5, 10, 20, 30, 0)
_UNDER_WAY = (None, "Pending", "Running", "Unknown")


def require_success(
    command: compute.VirtualMachineRunCommandByVirtualMachine,
    plan: Plan,
    target: StepTarget,
    fingerprint: pulumi.Output[str],
) -> pulumi.Output[pulumi.Resource]:
    """The command, once its script is known to have succeeded. Anything else stops the program."""

    async def checked(wanted: str) -> pulumi.Resource:
        last = target.last
        if not (last and last.succeeded and last.parameters.get(FINGERPRINT_PARAMETER) == wanted):
            found = await _read_ended(command, plan.names, target)
            # Azure gives every resource a state. Pulumi's mocks give none, and run no script.
            if found.get("provisioningState") or await command.provisioning_state.future():
                view = found.get("instanceView") or {}
                while view.get("exitCode") == UNFINISHED:
                    _show_warnings(command, view)
                    pulumi.log.info("The roll has outlasted a Run Command, and goes on in another.", command)
                    view = await resume_roll(command, plan, target.vm)
                _judge(command, target, view)
        return command

    # The URN is known once the provider has finished with the command.
    return pulumi.Output.all(fingerprint, command.urn).apply(lambda both: checked(both[0]))


def _judge(command: pulumi.Resource, target: StepTarget, view: dict[str, Any]) -> None:
    where, state = f"The step '{target.name}' on {target.vm}", view.get("executionState")
    if state in _UNDER_WAY:
        raise pulumi.RunError(f"{where} has no result in Azure. Run `pulumi up --refresh`.")
    _show_warnings(command, view)
    if state != "Succeeded":
        report = printable(view.get("error") or view.get("executionMessage") or "").strip()
        raise pulumi.RunError(f"{where} {_how_it_failed(view)}.\n{report}")


def _how_it_failed(view: dict[str, Any]) -> str:
    if view.get("executionState") == "TimedOut":
        return "ran out of time"
    # The handler for Linux reports its time-out as it does any signal.
    return "was killed, or ran out of time" if view.get("exitCode") == -1 else "failed"


def _show_warnings(command: pulumi.Resource, view: dict[str, Any]) -> None:
    for line in printable(view.get("output") or "").splitlines():
        if line.startswith(_WARNING):
            pulumi.log.warn(line.removeprefix(_WARNING), command)


async def _read_ended(command: pulumi.Resource, names: Names, target: StepTarget) -> dict[str, Any]:
    """Reads a Run Command from Azure, and waits a little for its result.

    Not the SDK's own function, which blocks: the steps of a large pool would each wait inside another's call.
    """
    arguments = {"resourceGroupName": names.node_group, "vmName": target.vm, "runCommandName": target.name}
    options = pulumi.InvokeOptions(parent=command, version=metadata.version("pulumi-azure-native"))
    found: dict[str, Any] = {}
    for pause in _PAUSES:
        try:
            found = await pulumi.runtime.invoke_async(_READ, arguments | {"expand": "instanceView"}, options) or {}
        except Exception as error:  # Pulumi raises no narrower type.
            if is_missing(error):
                return {}
            raise pulumi.RunError(f"Cannot tell how the step '{target.name}' ended: {error}") from None
        if not found or (found.get("instanceView") or {}).get("executionState") not in _UNDER_WAY:
            break
        await asyncio.sleep(pause)
    return found
