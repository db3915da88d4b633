"""The sizes of a machine's disks, as Azure makes and bills them."""

from ..types import Machine

_SMALL_IMAGE_GB, _WINDOWS_IMAGE_GB = 30, 127
# The largest disk of each tier, in GiB, and the tier's number.
_TIERS = {4: 1, 8: 2, 16: 3, 32: 4, 64: 6, 128: 10, 256: 15, 512: 20, 1024: 30, 2048: 40, 4096: 50, 8192: 60, 16384: 70}
_LARGEST_TIER = 80


def os_disk_gb(machine: Machine) -> int:
    """The size of a new machine's OS disk. Where the model gives none, it is that of most marketplace images."""
    is_large = machine.windows and "smalldisk" not in (machine.image.sku or "").lower()
    return machine.new_os_disk_gb or (_WINDOWS_IMAGE_GB if is_large else _SMALL_IMAGE_GB)


def disk_tier(size_gb: int) -> int:
    """The number of the tier at which a disk is billed, such as the 15 of P15."""
    return next((tier for most, tier in _TIERS.items() if size_gb <= most), _LARGEST_TIER)
