"""Which Windows images are too old, for `check` to refuse and `migrate` to replace.

They are never replaced without being asked, because a container runs only on the Windows that it was built for, or
from 2022 on a later one.
"""

import re
from collections.abc import Iterable
from typing import Any

from ..problems import POOLS, PROPERTIES, Problems
from ..schema import AgentPoolProfile
from ..schema.windows import WindowsProfile
from .images import check_image

WINDOWS = (*PROPERTIES, "windowsProfile")
MICROSOFT = "MicrosoftWindowsServer"
MARKETPLACE_KEYS = ("windowsPublisher", "windowsOffer", "windowsSku", "imageVersion")
_IMAGE_KEYS = (*MARKETPLACE_KEYS, "imageReference")

_OLD = {
    "windowsPublisher": r"microsoft-aks",
    "windowsOffer": r"aks-windows|WindowsServerSemiAnnual",
    "windowsSku": r"(.*-)?(2012|2016|2019|1709|1803|1809|1903|1909|2004|20h2|with-containers)(-.*)?",
    "imageVersion": r"(14393|16299|17134|17763|1836[23]|1904[12]|1709|180[39]|190[39]|2016|2019)\..*",
}
# 3.6 was the first with a build for Windows Server 2022.
_OLD_PAUSE = r".*/pause:v?([0-2]\.\d+|3\.[0-5])(\D.*)?"
_REBUILD = "Rebuild your Windows containers on an ltsc2022 base image."


def _old_keys(profile: dict[str, Any]) -> list[str]:
    is_microsofts = str(profile.get("windowsPublisher") or MICROSOFT).lower() in (MICROSOFT.lower(), "microsoft-aks")
    return [key for key, old in _OLD.items() if is_microsofts and re.fullmatch(old, str(profile.get(key)), re.I)]


def check_windows_images(profile: WindowsProfile, pools: Iterable[AgentPoolProfile], problems: Problems) -> None:
    given = profile.model_dump(by_alias=True, exclude_defaults=True)
    if old := _old_keys(given):
        cause = "This is not an image of Windows Server 2022 or 2025 that Azure still offers."
        problems.error((*WINDOWS, old[0]), cause, f"`kubewright migrate` moves to 2022. {_REBUILD}", given[old[0]])
    elif profile.image_reference:
        check_image(profile.image_reference, (*WINDOWS, "imageReference"), problems)
        for key in filter(given.__contains__, MARKETPLACE_KEYS):
            problems.error((*WINDOWS, key), "imageReference names the image.", "Remove one of the two.", given[key])
    elif (profile.windows_publisher or MICROSOFT).lower() != MICROSOFT.lower():
        for key in {"windowsOffer", "windowsSku"} - given.keys():
            problems.error((*WINDOWS, key), "Another publisher's image needs this.", "Add it.")
    elif profile.windows_offer and not profile.windows_sku:
        problems.error((*WINDOWS, "windowsSku"), "windowsOffer needs this.", "Add it, or remove windowsOffer.")
    if all(pool.windows_version or pool.image_reference for pool in pools):
        for key in filter(given.__contains__, _IMAGE_KEYS):
            problems.warn(
                (*WINDOWS, key), "This has no effect: every Windows pool chooses its own image.", "Remove it."
            )
    if re.fullmatch(_OLD_PAUSE, pause := profile.windows_pause_image_url or ""):
        cause = "This has no build for Windows Server 2022."
        problems.error((*WINDOWS, "windowsPauseImageURL"), cause, "Remove it, as `kubewright migrate` does.", pause)


def migrate_windows(model: dict[str, Any], changes: Problems) -> None:
    profile = model["properties"].get("windowsProfile") or {}
    if _old_keys(profile):
        for key in filter(profile.__contains__, MARKETPLACE_KEYS):
            changes.warn((*WINDOWS, key), "Removed. It named an old Windows image.", "", profile.pop(key))
    if re.fullmatch(_OLD_PAUSE, profile.get("windowsPauseImageURL") or ""):
        cause = "Removed. It has no build for Windows Server 2022."
        changes.warn((*WINDOWS, "windowsPauseImageURL"), cause, "", profile.pop("windowsPauseImageURL"))
    for index, pool in enumerate(model["properties"].get("agentPoolProfiles", ())):
        if pool.get("osType") != "Windows":
            continue
        if distro := pool.pop("distro", None):
            changes.warn((*POOLS, index, "distro"), "Removed. It has no effect on Windows.", "", distro)
        # With no image named, aks-engine gave 2019.
        if not profile.keys() & _IMAGE_KEYS and not pool.keys() & {"windowsVersion", "imageReference"}:
            pool["windowsVersion"] = 2022
            changes.warn((*POOLS, index, "windowsVersion"), f"Set to 2022. {_REBUILD}", "")
