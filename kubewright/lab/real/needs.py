"""What a model's machines would fetch on Azure, by the publishers' own addresses."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from ..supply.downloads import Published


@dataclass(frozen=True)
class NeededAddon:
    name: str
    chart: Published
    images: Sequence[str]


@dataclass(frozen=True)
class Needs:
    """`files` is by the download's name in the catalog. `images` has those that neither kubeadm nor a chart names."""

    kubernetes: Sequence[str]
    files: Mapping[str, Published]
    images: Sequence[str]
    addons: Sequence[NeededAddon]
