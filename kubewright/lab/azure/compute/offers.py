"""The VM sizes that the lab's subscription is offered, as Azure's resource SKUs. They are its table's, or a file's."""

import json
import re
from collections.abc import Mapping
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import yaml

from kubewright.lab.azure.documents import Document
from kubewright.lab.faults import Faults

from . import sizes

_ZONES = ["1", "2", "3"]
_LACKS = {
    "acceleration": "AcceleratedNetworkingEnabled",
    "ephemeral": "EphemeralOSDiskSupported",
    "hostEncryption": "EncryptionAtHostSupported",
    "spot": "LowPriorityCapable",
}


class Offers:
    def __init__(self, faults: Faults) -> None:
        self._file = faults.folder.skus
        self._faults = faults

    def skus(self, region: str) -> dict[str, Document]:
        """A region's sizes, by their names in lower case."""
        region = region.lower()
        is_given = self._file.exists()
        listed = _of_file(self._file, self._file.stat().st_mtime_ns, region) if is_given else _of_table(region)
        retired = self._faults.subjects("retired-size")
        added = {"restrictions": [_restriction(region)]} if region in self._faults.subjects("closed-region") else {}
        return {name: sku | added if added else sku for name, sku in listed.items() if name not in retired}

    def zones(self, region: str) -> list[str]:
        return _ZONES if self.has_zones(region) else []

    def has_zones(self, region: str) -> bool:
        return region not in _table()["withoutZones"].split()


def capabilities_of(holder: Document) -> dict[str, str]:
    return {each["name"]: each["value"] for each in holder.get("capabilities") or ()}


def is_in_table(size: str) -> bool:
    return size.lower() in _of_table("")


def is_quota_name(name: str) -> bool:
    return is_in_table(name) or name.lower() in map(str.lower, ("cores", "lowPriorityCores", *_table()["families"]))


@lru_cache(maxsize=4)
def _of_file(path: Path, changed: int, region: str) -> dict[str, Document]:
    return {
        sku["name"].lower(): sku | {"locationInfo": [place]}
        for sku in json.loads(path.read_bytes())
        if sku["resourceType"] == "virtualMachines"
        for place in sku.get("locationInfo") or [{"location": each} for each in sku.get("locations") or ()]
        if place["location"].lower() == region
    }


@cache
def _table() -> dict[str, Any]:
    text = Path(__file__).with_name("size_table.yaml").read_bytes()
    return dict(yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader)))


@cache
def _of_table(region: str) -> dict[str, Document]:
    zones = [] if region in _table()["withoutZones"].split() else _ZONES
    return {
        f"standard_{size.lower()}": _sku(size, family, region, zones)
        for family, names in _table()["families"].items()
        for size in names.split()
    }


def _sku(size: str, family: str, region: str, zones: list[str]) -> Document:
    name = f"Standard_{size}"
    stated = _by_name(name) | (_by_figures(*row) if (row := _table()["figures"].get(size)) else {})
    # Azure states Ultra disks for single zones, and for the size only where they need no zone.
    has_ultra = sizes.takes_premium_disks(name) and not size.startswith("B") and not sizes.is_confidential(name)
    ultra = {"UltraSSDAvailable": True} if has_ultra else {}
    details = [{"Name": zones, "capabilities": _listed(ultra)}] if zones and ultra else []
    return {
        "resourceType": "virtualMachines",
        "name": name,
        "tier": "Standard",
        "size": size,
        "family": family,
        "locations": [region],
        "locationInfo": [{"location": region, "zones": zones, "zoneDetails": details}],
        "capabilities": _listed(stated | ({} if zones else ultra)),
        "restrictions": [],
    }


def _by_name(name: str) -> dict[str, object]:
    is_old, is_confidential = sizes.is_first_generation(name), sizes.is_confidential(name)
    is_new = sizes.is_arm(name) or is_confidential or sizes.disk_controller(name) == "NVMe"
    stated: dict[str, object] = {
        "vCPUs": sizes.cores(name),
        "CpuArchitectureType": "Arm64" if sizes.is_arm(name) else "x64",
        "HyperVGenerations": "V1" if is_old else "V2" if is_new else "V1,V2",
        "PremiumIO": sizes.takes_premium_disks(name),
    }
    if not sizes.has_local_disk(name):
        stated["EphemeralOSDiskSupported"] = False
    if is_confidential:
        stated["ConfidentialComputingType"] = "TDX" if re.search(r"\di?e", name) else "SNP"
    return stated


def _by_figures(cores: int, memory: float, disks: int, ephemeral_gb: int, lacks: list[str]) -> dict[str, object]:
    stated: dict[str, object] = {"vCPUs": cores, "MemoryGB": memory, "MaxDataDiskCount": disks}
    stated |= {capability: False for lack, capability in _LACKS.items() if lack in lacks}
    stated |= {"TrustedLaunchDisabled": True} if "trustedLaunch" in lacks else {}
    return stated | ({"CachedDiskBytes": ephemeral_gb * 2**30} if ephemeral_gb else {})


def _listed(capabilities: Mapping[str, object]) -> list[Document]:
    return [{"name": name, "value": str(value)} for name, value in capabilities.items()]


def _restriction(region: str) -> Document:
    return {
        "type": "Location",
        "values": [region],
        "restrictionInfo": {"locations": [region]},
        "reasonCode": "NotAvailableForSubscription",
    }
