"""Refuses the machines of a plan that a region's sizes cannot carry, and names a size that can."""

from collections.abc import Iterator, Mapping

from kubewright.model.problems import KUBERNETES, MASTERS, POOLS, KeyPath, Problems
from kubewright.model.reading.normalize import suggestion
from kubewright.model.schema import ApiModel

from ..machines.cores import cores_of
from ..machines.devices import has_nvidia_gpu
from ..machines.sizes import size_traits
from ..types import Machine, Plan
from .misfits import misfits
from .skus import Size


def check_sizes(model: ApiModel, plan: Plan, sizes: Mapping[str, Size], problems: Problems) -> None:
    """Holds each machine against its size. `sizes` must be all that the plan's region has."""
    if not sizes:
        cause = f"The list of sizes has none in {plan.location}."
        problems.error(("location",), cause, f"List them with `az vm list-skus --all --location {plan.location}`.")
        return
    for path, machine in _machines(model, plan):
        if not problems.failed(path, (*path, "vmSize")):
            _check_machine(machine, path, plan.location, sizes, problems)


def _machines(model: ApiModel, plan: Plan) -> Iterator[tuple[KeyPath, Machine]]:
    yield MASTERS, plan.masters.machine
    pools = {pool.name: pool for pool in plan.pools}
    for index, profile in enumerate(model.properties.agent_pool_profiles):
        if profile.name in pools:
            yield (*POOLS, index), pools[profile.name].machine
    if plan.jumpbox:
        yield (*KUBERNETES, "privateCluster", "jumpboxProfile"), plan.jumpbox.machine


def _check_machine(machine: Machine, path: KeyPath, region: str, sizes: Mapping[str, Size], problems: Problems) -> None:
    here, is_master = (*path, "vmSize"), path == MASTERS
    if not (size := sizes.get(machine.size.lower())):
        problems.error(
            here, f"{region} has no such size.", _in_place_of_missing(machine, sizes, is_master), machine.size
        )
        return
    if found := misfits(machine, size, is_master=is_master):
        other = _nearest_that_fits(machine, sizes, is_master)
        for misfit in found:
            fix = f"{misfit.fix} {other and f'The size {other} would work.'}".strip() or "Choose another size."
            problems.error((*path, misfit.field), f"In {region}, {size.name} {misfit.cause}.", fix)
    elif machine.ultra_ssd and size.zones and not machine.zones:
        cause = "Most regions with zones give Ultra disks only to machines in a zone."
        problems.warn((*path, "ultraSSDEnabled"), cause, "Set availabilityZones.")
    if retired := size.capabilities.get("RetirementDateUtc"):
        problems.warn(
            here, f"Azure gives this size the retirement date {retired}.", "Choose a newer one.", machine.size
        )


def _in_place_of_missing(machine: Machine, sizes: Mapping[str, Size], is_master: bool) -> str:
    fitting = [size.name for size in sizes.values() if not misfits(machine, size, is_master=is_master)]
    if close := suggestion(machine.size, fitting, 0.95):
        return f"Did you mean {close}?"
    other = _nearest_that_fits(machine, sizes, is_master)
    return f"The size {other} would work." if other else "Choose another size or region."


def _nearest_that_fits(machine: Machine, sizes: Mapping[str, Size], is_master: bool) -> str:
    """The smallest size that is no smaller than the one wanted and of its kind, or nothing."""
    wanted = sizes.get(machine.size.lower())
    cores, memory = (wanted.cores, wanted.number("MemoryGB")) if wanted else (cores_of(machine.size), None)
    candidates = [
        (size.number("vCPUs") or size.cores, size.number("MemoryGB") or 0, size.name)
        for size in sizes.values()
        if size.cores
        and size.cores >= (cores or 0)
        and (size.number("MemoryGB") or 0) >= (memory or 0)
        and "RetirementDateUtc" not in size.capabilities
        and has_nvidia_gpu(size.name) == has_nvidia_gpu(machine.size)
        # These need a security type or a driver that the model may not have asked for.
        and "ConfidentialComputingType" not in size.capabilities
        and size_traits(size.name).nvme_only <= size_traits(machine.size).nvme_only
        and not misfits(machine, size, is_master=is_master)
    ]
    return min(candidates)[2] if candidates else ""
