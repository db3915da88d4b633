"""Warnings of regions, zones and sizes that look wrong. Azure adds them faster than any release, so none is refused."""

import re

from kubewright.model.checks.whole_model import machine_profiles
from kubewright.model.problems import Problems
from kubewright.model.reading.normalize import suggestion
from kubewright.model.schema import ApiModel

from .catalog import catalog

_ASK = "`az vm list-skus --location REGION --output table` lists what you can have."
_NAME = re.compile(r"(?:standard|basic)_([a-z]{1,3})(\d{1,4})(?:-\d+)?([a-z]*)(?:_[a-z0-9]+)*?(?:_v(\d+))?(?:_promo)?")
_NEWEST_PLAUSIBLE_VERSION = 9
# From Azure's page on retirements and capacity restrictions, by family and version.
_RETIRED = {("a", 1), ("h", 1), ("nc", 1), ("nc", 2), ("nd", 1), ("nv", 1)}
_CLOSED_TO_NEW_SUBSCRIPTIONS = {
    *((family, version) for family in ("d", "ds") for version in (1, 2)),
    *(("d", 3), ("e", 3), ("f", 1), ("f", 2), ("b", 1), ("a", 2), ("g", 1), ("gs", 1), ("l", 2)),
}


def warn_of_lookalikes(model: ApiModel, location: str, problems: Problems) -> None:
    regions = catalog()["regions"]["known"].split()
    # A new region is often an old one's name with a number.
    if (
        location.rstrip("0123456789") not in regions
        and location not in regions
        and (close := suggestion(location, regions, 0.85))
    ):
        problems.warn(("location",), "kubewright does not know this region.", f"Did you mean {close}?", location)
    for path, profile in machine_profiles(model):
        if odd := [zone for zone in profile.availability_zones if int(zone) > 3]:
            problems.warn(
                (*path, "availabilityZones"), f"Regions have zones 1 to 3, and hardly any has a zone {odd[0]}.", _ASK
            )
        if cause := size_doubt(profile.vm_size):
            problems.warn((*path, "vmSize"), cause, _ASK, profile.vm_size)


def size_doubt(size: str) -> str | None:
    match = _NAME.fullmatch(size.lower())
    if not match or int(match[4] or 1) > _NEWEST_PLAUSIBLE_VERSION:
        return "This does not look like the name of a size."
    series = match[1], int(match[4] or 1)
    if series in _RETIRED:
        return "Azure has retired this series."
    if series in _CLOSED_TO_NEW_SUBSCRIPTIONS:
        return "A new subscription cannot deploy this series. Sizes of v5 and later are open to all."
    return None
