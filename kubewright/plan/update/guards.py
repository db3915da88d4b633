"""Refuses a model that the cluster cannot be changed to, given all that earlier updates may have done to it."""

from collections.abc import Mapping
from typing import Any

from kubewright.model.problems import KUBERNETES, MASTERS, ORCHESTRATOR, PROPERTIES, Problems

from ..identity.encryption import check_encryption_change
from ..operations import describe_stage
from ..software import as_numbers
from ..types import Plan
from . import roll
from .decisions import Update, is_restoring
from .intent import unfinished_attempts
from .observed import Observed
from .record import check_change, check_disk_size, check_fixed, check_master_sizes, check_version, record_of

_BACKUP = (*PROPERTIES, "backupProfile")
_START_ANEW = "Set it back. The first update never finished, so you can also run `pulumi destroy` and start anew."
# What Azure does not change once a load balancer stands in the VNet, or the storage account exists.
_OF_THE_NETWORK = ("vnet", "ipv6Vnet", "masterSubnet", "agentSubnet", "existingSubnet", "zonalStorage")


def check_update(plan: Plan, observed: Observed, update: Update, problems: Problems) -> None:
    # A VM that Azure failed to make or resize is mended by this update, where a stopped one waits for its owner.
    stopped = [
        plan.names.master(index)
        for index, master in observed.masters.items()
        if master.vm and not master.is_running and not master.vm.has_failed
    ]
    planned = [name for name in stopped if name in [slot.name for slot in plan.masters.slots]]
    if observed.record:
        check_change(observed.record, plan, stopped if is_restoring(plan, observed) else planned, problems)
        _check_restore_name(observed.record, plan, problems)
        _check_runtime_folder(observed.record, plan, update, problems)
    elif observed.intent:
        _check_first_update(observed.intent, plan, observed, problems)
    if not observed.may_hold_data:
        return
    if planned and any(change.restarts for change in update.masters.values()):
        cause = f"This change restarts each master, which could lose the quorum while {', '.join(planned)} is stopped."
        problems.error(MASTERS, cause, "Start it first.")
    sizes = [disk.size_gb for slot, disk in observed.etcd_disks.items() if slot < len(plan.masters.slots)]
    check_disk_size(max(sizes, default=0), plan.masters.etcd_disk_size_gb, problems)
    smallest = min(sizes, default=plan.masters.etcd_disk_size_gb)
    check_master_sizes({"etcdDiskSizeGB": smallest}, plan, observed.running_sizes, problems)
    for attempt in unfinished_attempts(observed):
        # A restore marks the disks before any master has converged.
        _check_epoch(attempt["epoch"], plan, problems)
        if observed.record or _running_version(observed):
            _check_attempt(attempt, plan, observed, problems)


def _check_first_update(intent: Mapping[str, Any], plan: Plan, observed: Observed, problems: Problems) -> None:
    kept = intent["fixed"]
    if not observed.may_hold_data:
        kept = {key: kept[key] for key in _OF_THE_NETWORK if key in kept and observed.has_load_balancer}
    check_fixed(kept, plan, _START_ANEW, problems)
    if running := _running_version(observed):
        check_version(running, plan.software.kubernetes, problems)
    first_epoch = intent["attempts"][0]["epoch"]
    if observed.may_hold_data and plan.operations.epoch > first_epoch and not plan.operations.restore_snapshot:
        problems.error((*_BACKUP, "restoreSnapshot"), "restoreEpoch has risen.", "Name a snapshot, or set it back.")


def _running_version(observed: Observed) -> str | None:
    """The newest version that any master has been brought to."""
    versions = (roll.parameter(master, roll.KUBERNETES) for master in observed.masters.values() if master.is_converged)
    return max(filter(None, versions), key=as_numbers, default=None)


def _check_epoch(begun: int, plan: Plan, problems: Problems) -> None:
    if plan.operations.epoch < begun:
        cause = f"A restore as epoch {begun} has begun, and the masters may have dropped their earlier data."
        fix = f"Finish it with restoreEpoch {begun}, or restore another snapshot with a higher one."
        problems.error((*_BACKUP, "restoreEpoch"), cause, fix, plan.operations.epoch)


def _check_attempt(attempt: Mapping[str, Any], plan: Plan, observed: Observed, problems: Problems) -> None:
    """Refuses a model that conflicts with an earlier attempt.

    Any master may have been brought to an attempt that did not finish.
    """
    operations = plan.operations
    if abs(operations.authority_step - attempt["authorityStep"]) > 1:
        cause = f"An update to {describe_stage(attempt['authorityStep'])} did not finish, so some masters may be there."
        problems.error(
            (*PROPERTIES, "rotationProfile", "authorityStage"), cause, "Finish that update, or undo it, first."
        )
    if attempt["encryption"] != record_of(plan)["encryption"]:
        masters = observed.record["masters"] if observed.record else len(plan.masters.slots)
        check_encryption_change({**attempt, "masters": masters}, plan.identity.encryption, problems)
    tried, wanted = attempt["kubernetes"], plan.software.kubernetes
    if as_numbers(tried)[:2] > as_numbers(wanted)[:2] and not is_restoring(plan, observed):
        # etcd moves its data to a newer format once every member runs the newer version.
        masters_now = (observed.master(slot.index) for slot in plan.masters.slots)
        if all(
            "converge" not in master.runs or roll.parameter(master, roll.KUBERNETES) == tried for master in masters_now
        ):
            fix = f"Finish the upgrade to {tried}. Or restore its snapshot in this edit, with a higher restoreEpoch."
            problems.error((*ORCHESTRATOR, "orchestratorVersion"), f"Every master has been given {tried}.", fix, wanted)


def _check_restore_name(record: Mapping[str, Any], plan: Plan, problems: Problems) -> None:
    operations, restored = plan.operations, record.get("restored")
    if operations.epoch == record["epoch"] and restored and operations.restore_snapshot not in (None, restored):
        cause = f"Epoch {operations.epoch} was restored from {restored}, so this would restore nothing."
        fix = f"Set restoreEpoch to {operations.epoch + 1}, or remove this."
        problems.error((*_BACKUP, "restoreSnapshot"), cause, fix, operations.restore_snapshot)


def _check_runtime_folder(record: Mapping[str, Any], plan: Plan, update: Update, problems: Problems) -> None:
    """Refuses to move containerd's folder on a running master.

    containerd would lose sight of the containers that run, etcd's among them, and start each a second time.
    """
    wanted = record_of(plan)
    is_moved = record.get("runtimeFolder", wanted["runtimeFolder"]) != wanted["runtimeFolder"]
    is_resized = any(each.change == "resize" for each in update.masters.values())
    if is_moved and (record["masterVms"] == wanted["masterVms"] or is_resized):
        fix = "Change it in one edit with something that replaces the masters' VMs, such as their osDiskSizeGB."
        problems.error((*KUBERNETES, "containerRuntimeConfig", "dataDir"), "A running master cannot move this.", fix)
