"""What exists in Azure now. A program cannot see its own state, so it asks."""

import json
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property, partial
from typing import Any, TypeVar

import pulumi
from pulumi_azure_native import compute, network, storage

from kubewright.plan.types import MOST_MASTERS, Names, Plan, Slot, etcd_disk_name
from kubewright.plan.update.record import were_masters_edited

from .addressing import primary_of

T = TypeVar("T")

RECORD_KEY = "record"
ATTEMPT_PARAMETER = "KUBEWRIGHT_ATTEMPT"

# The provider's own wording, and that of the Azure SDK which it passes on when a body is not JSON.
_NOT_FOUND = re.compile(r"\bStatus=404\b|\bRESPONSE 404\b")
_UNSUCCESSFUL = ("Failed", "TimedOut", "Canceled")


@dataclass(frozen=True)
class LastRun:
    attempt: int
    succeeded: bool
    # Whether a step that was read before this one, and so comes before it in an update, has run since.
    overtaken: bool


class LiveCluster:
    def __init__(self, plan: Plan, parent: pulumi.Resource) -> None:
        self._names = plan.names
        self._options = pulumi.InvokeOptions(parent=parent)
        self._ends: list[datetime] = []
        self.record = self._read_record()
        self.were_masters_edited = were_masters_edited(self.record, plan)
        self.vms = {slot.name: self.read_vm(slot.name) for slot in plan.masters.slots}
        self._masters = {name: _power_state(vm) if vm else None for name, vm in self.vms.items()}

    @property
    def may_exist(self) -> bool:
        """True also after a first update that failed, since its masters may already hold data."""
        return self.record is not None or any(self._masters.values())

    def is_stopped(self, slot: Slot) -> bool:
        """A VM that does not exist is not stopped: this update creates it."""
        return self._masters[slot.name] not in (None, "running")

    def is_running(self, slot: Slot) -> bool:
        return self._masters[slot.name] == "running"

    def nic_address(self, slot: Slot) -> str | None:
        nic = unless_missing(
            lambda: network.get_network_interface(
                resource_group_name=self._names.node_group,
                network_interface_name=f"{slot.name}-nic",
                opts=self._options,
            )
        )
        return str(primary_of(nic.ip_configurations).private_ip_address) if nic and nic.ip_configurations else None

    def running_sizes(self) -> list[str]:
        running = (vm for name, vm in self.vms.items() if vm and self._masters[name] == "running")
        return [str(vm.hardware_profile.vm_size) for vm in running if vm.hardware_profile]

    def internal_api_address(self) -> str | None:
        return self._internal_frontend.private_ip_address if self._internal_frontend else None

    def internal_api_zones(self) -> list[str] | None:
        """The zones of the internal load balancer's frontend, or None if there is no frontend yet."""
        return list(self._internal_frontend.zones or ()) if self._internal_frontend else None

    @cached_property
    def _internal_frontend(self) -> "network.outputs.FrontendIPConfigurationResponse | None":
        balancer = unless_missing(
            lambda: network.get_load_balancer(
                resource_group_name=self._names.network_group,
                load_balancer_name=self._names.internal_load_balancer,
                opts=self._options,
            )
        )
        frontends = balancer.frontend_ip_configurations if balancer else None
        return frontends[0] if frontends else None

    def last_run(self, vm: str, name: str, *, ordered: bool = True) -> LastRun | None:
        """A step that is not `ordered` changes nothing that a later one must follow."""
        if not self._masters.get(vm, self.may_exist):
            return None
        command = unless_missing(
            lambda: compute.get_virtual_machine_run_command_by_virtual_machine(
                resource_group_name=self._names.node_group,
                vm_name=vm,
                run_command_name=name,
                # The instance view comes from the guest agent, so it is asked only of a VM that is known to run.
                expand="instanceView" if self._masters.get(vm) == "running" else None,
                opts=self._options,
            )
        )
        if command is None:
            return None
        attempt = next((int(given.value) for given in command.parameters or () if given.name == ATTEMPT_PARAMETER), 0)
        view = command.instance_view
        ended = datetime.fromisoformat(view.end_time) if view and view.end_time else None
        self._ends += filter(None, [ended] if ordered else [])
        return LastRun(
            attempt=attempt,
            succeeded=command.provisioning_state == "Succeeded"
            and not (view and view.execution_state in _UNSUCCESSFUL),
            overtaken=ordered and ended is not None and ended < max(self._ends),
        )

    def _read_record(self) -> Mapping[str, Any] | None:
        container = unless_missing(
            lambda: storage.get_blob_container(
                resource_group_name=self._names.state_group,
                account_name=self._names.storage_account,
                container_name=self._names.record_container,
                opts=self._options,
            )
        )
        if container is None:
            return None
        try:
            return dict(json.loads((container.metadata or {})[RECORD_KEY]))
        except (KeyError, TypeError, ValueError):
            where = f"{self._names.storage_account}/{self._names.record_container}"
            raise pulumi.RunError(
                f"The cluster's record, in the metadata of the container {where}, cannot be read. "
                "Delete that empty container and run `pulumi up --refresh`, with the model unchanged."
            ) from None

    def read_vm(self, name: str) -> compute.GetVirtualMachineResult | None:
        return unless_missing(
            lambda: compute.get_virtual_machine(
                resource_group_name=self._names.node_group, vm_name=name, expand="instanceView", opts=self._options
            )
        )


def was_ever_built(names: Names, options: pulumi.InvokeOptions) -> bool:
    """Whether a cluster of these names has a record, a master, or an etcd disk that a VM has held."""
    record = partial(
        storage.get_blob_container, names.storage_account, names.record_container, names.state_group, options
    )
    if unless_missing(record):
        return True
    for master in map(names.master, range(MOST_MASTERS)):
        disk = unless_missing(partial(compute.get_disk, etcd_disk_name(master), names.state_group, options))
        vm = unless_missing(partial(compute.get_virtual_machine, None, names.node_group, master, options))
        if vm or (disk and disk.last_ownership_update_time):
            return True
    return False


def _power_state(vm: compute.GetVirtualMachineResult) -> str:
    codes = [status.code or "" for status in (vm.instance_view.statuses if vm.instance_view else None) or ()]
    return next((code.partition("/")[2] for code in codes if code.startswith("PowerState/")), "unknown")


def unless_missing(read: Callable[[], T]) -> T | None:
    """Only a 404 is absence. Taking a 403 or a time-out for it would make a running cluster look new."""
    try:
        return read()
    except Exception as error:  # Pulumi raises no narrower type.
        if _NOT_FOUND.search(str(error)):
            return None
        raise pulumi.RunError(f"Cannot tell what exists in Azure, so nothing is changed: {error}") from None
