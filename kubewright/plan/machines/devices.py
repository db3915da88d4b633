"""The pools that have a GPU or SGX, as far as a size's name says so."""

import re

from kubewright.model.problems import POOLS, Problems
from kubewright.model.schema import ApiModel

from ..types import Plan

# NG, NM and NP have no NVIDIA GPU at all, and these are AMD's.
_AMD = re.compile(r"standard_(nv\d+as_v4|.*_(mi\d+x?|v710)_v\d+)")
# DCa and DCe are confidential VMs of another kind.
_SGX = re.compile(r"standard_dc\d+d?s?(_v[23])?")


def has_nvidia_gpu(size: str) -> bool:
    return bool(re.match(r"standard_n[cdv]", size.lower())) and not _AMD.fullmatch(size.lower())


def gpu_pools(plan: Plan, model: ApiModel, problems: Problems) -> tuple[str, ...]:
    """Those that NVIDIA's operator can serve. The others draw a warning."""
    windows, served = {pool.name for pool in plan.pools if pool.machine.windows}, []
    for index, profile in enumerate(model.properties.agent_pool_profiles):
        if not has_nvidia_gpu(profile.vm_size):
            continue
        if profile.name in windows or not str(profile.distro).startswith("ubuntu"):
            cause = "This pool gets no GPU driver: of these systems, NVIDIA's operator has one only for Ubuntu."
            problems.warn(
                (*POOLS, index, "vmSize"), cause, "Use Ubuntu, or install a driver yourself.", profile.vm_size
            )
            continue
        if "_a10_" in profile.vm_size.lower():
            cause = "This size needs Azure's GRID driver, and NVIDIA's operator installs the data centre one."
            fix = "Use an image that has it, with driver.enabled false in the values of nvidia-device-plugin."
            problems.warn((*POOLS, index, "vmSize"), cause, fix, profile.vm_size)
        served.append(profile.name)
    return tuple(sorted(served))


def sgx_pools(plan: Plan) -> tuple[str, ...]:
    return tuple(
        pool.name for pool in plan.pools if _SGX.fullmatch(pool.machine.size.lower()) and not pool.machine.windows
    )
