"""The image of a Windows pool, and whether it suits the pool's size and disk."""

from dataclasses import replace

from kubewright.model.checks.windows_images import MICROSOFT, WINDOWS
from kubewright.model.problems import KeyPath, Problems
from kubewright.model.schema import AgentPoolProfile
from kubewright.model.schema.windows import WindowsProfile

from ..catalog import catalog
from ..machines.hosts import referenced_image
from ..machines.sizes import size_traits
from ..types import Image, Machine, Subscription

_DEFAULT_VERSION = 2022
_FULL_DISK_GB = 127


def with_windows_image(
    machine: Machine,
    pool: AgentPoolProfile,
    path: KeyPath,
    profile: WindowsProfile,
    subscription: Subscription,
    problems: Problems,
) -> Machine:
    """What the pool says stands over what windowsProfile says."""
    if size_traits(pool.vm_size).arm:
        problems.error((*path, "vmSize"), "Windows Server has no Arm image.", "Choose an x64 size.", pool.vm_size)
    if pool.image_reference:
        return machine
    if (reference := profile.image_reference) and not pool.windows_version:
        if pool.image_version != "latest":
            cause = "windowsProfile.imageReference names the image."
            problems.error((*path, "imageVersion"), cause, "Remove it.", pool.image_version)
        image = referenced_image(reference, subscription)
        return replace(machine, image=image, purchase_plan=reference.purchase_plan or None)
    return replace(machine, image=_marketplace_image(pool, path, profile, problems))


def _marketplace_image(pool: AgentPoolProfile, path: KeyPath, profile: WindowsProfile, problems: Problems) -> Image:
    holder, version = path, pool.image_version
    if version == "latest" and not pool.windows_version:
        holder, version = WINDOWS, profile.image_version
    if pool.windows_version or not profile.windows_sku:
        known = catalog()["windowsVersions"][pool.windows_version or _DEFAULT_VERSION]
        sku = known["sku"] + ("" if size_traits(pool.vm_size).first_generation_only else "-g2")
    else:
        sku = profile.windows_sku
        found = next((item for year, item in catalog()["windowsVersions"].items() if sku.startswith(f"{year}-")), None)
        if (profile.windows_publisher or MICROSOFT).lower() != MICROSOFT.lower():
            return Image(profile.windows_publisher, profile.windows_offer, sku, version)
        _check_sku(sku, pool, path, problems)
        if not found:
            if not profile.windows_offer and not problems.failed((*WINDOWS, "windowsSku")):
                problems.error((*WINDOWS, "windowsOffer"), "It does not follow from this SKU.", "Add it.")
            return Image(MICROSOFT, profile.windows_offer, sku, version)
        known = found
        if (profile.windows_offer or known["offer"]).lower() != known["offer"].lower():
            cause = f"Azure offers this SKU under {known['offer']}, which is used instead."
            problems.warn((*WINDOWS, "windowsOffer"), cause, "Remove it.", profile.windows_offer)
    if version != "latest" and not version.startswith(f"{known['build']}."):
        cause = f"The versions of {sku} start with {known['build']}."
        problems.error((*holder, "imageVersion"), cause, "Use one of those, or latest.", version)
    return Image(MICROSOFT, known["offer"], sku, version)


def _check_sku(sku: str, pool: AgentPoolProfile, path: KeyPath, problems: Problems) -> None:
    words = sku.lower().split("-")
    if {"g2", "azure"} & set(words) and size_traits(pool.vm_size).first_generation_only:
        cause = f"This size cannot boot {sku}, which is a Generation 2 image."
        problems.error((*path, "vmSize"), cause, "Choose a newer size, or remove windowsSku.", pool.vm_size)
    if "smalldisk" not in words and 0 < pool.os_disk_size_gb < _FULL_DISK_GB:
        cause, fix = f"{sku} needs {_FULL_DISK_GB} GB.", "Raise it, or use a smalldisk SKU."
        problems.error((*path, "osDiskSizeGB"), cause, fix, pool.os_disk_size_gb)
