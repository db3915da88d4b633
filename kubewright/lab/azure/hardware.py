"""What the resource manager asks of the machines behind its resources, and the version of that without machines."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Protocol

MANAGED_RUN_COMMAND = "Microsoft.CPlat.Core.RunCommandHandlerLinux"
ACTION_RUN_COMMAND = "Microsoft.CPlat.Core.RunCommandLinux"
CUSTOM_SCRIPT = "Microsoft.Azure.Extensions.CustomScript"


@dataclass(frozen=True)
class Script:
    """A script for a machine to run. `handler` names the VM extension through which Azure runs it.

    Without `fails_deployment` the extension succeeds even if its script fails.
    """

    name: str
    text: str
    shell: str
    environment: Mapping[str, str]
    seconds: int
    shows_progress: bool = True
    handler: str = MANAGED_RUN_COMMAND
    fails_deployment: bool = True


@dataclass(frozen=True)
class Outcome:
    """How a script ended.

    `exit_code` is None if the script was killed, as at its time-out, or was lost, with its machine or its guest agent.
    """

    exit_code: int | None
    output: str = ""
    error: str = ""
    is_lost: bool = False


class Hardware(Protocol):
    def sync_network(self) -> None: ...

    def start(self, machine_id: str) -> None: ...

    def stop(self, machine_id: str) -> None: ...

    def discard(self, resource_id: str) -> None:
        """Deletes the data of a machine or a disk."""

    def grow(self, disk_id: str, size_gb: int) -> None: ...

    def replug(self, machine_id: str) -> None:
        """Gives a running machine the data disks that its resource now has."""

    def run(self, machine_id: str, script: Script) -> Outcome: ...


class NoHardware:
    """The hardware of a lab without machines. A script is not run, and counts as a success."""

    def sync_network(self) -> None:
        pass

    def start(self, machine_id: str) -> None:
        pass

    def stop(self, machine_id: str) -> None:
        pass

    def discard(self, resource_id: str) -> None:
        pass

    def grow(self, disk_id: str, size_gb: int) -> None:
        pass

    def replug(self, machine_id: str) -> None:
        pass

    def run(self, machine_id: str, script: Script) -> Outcome:
        return Outcome(0, "Not run: this lab has no machines.\n")
