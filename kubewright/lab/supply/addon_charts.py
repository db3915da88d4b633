"""The add-ons' charts that the mirror serves. Where the lab lacks their images, they are marked stand-ins."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ..folder import GUEST_FILES, LabFolder, read_json, write_json
from .archives import Members, tar_gz, tree
from .cache import blob_path, store_blob

_NETWORKS = ("tigera-operator", "cilium", "antrea", "flannel")
_PLACEHOLDER = b"""apiVersion: v1
kind: ConfigMap
metadata: {name: "lab-{{ .Release.Name }}", labels: {kubewright.io/stand-in: "true"}}
data: {values.json: {{ toJson .Values | quote }}}
"""


@dataclass(frozen=True)
class WantedChart:
    """A chart that the mirror must serve. The user's own chart can be real, where a folder of charts has it."""

    name: str
    url: str
    is_own: bool


class ChartShelf:
    def __init__(self, folder: LabFolder) -> None:
        self._index = folder.root / "charts.json"

    def stock(
        self, wanted: Sequence[WantedChart], unpacked: Path | None, real: Mapping[str, str] | None = None
    ) -> dict[str, str]:
        """Returns each chart's digest. A real chart stays until `unpacked` names another.

        `real` has the digests of the real tier's charts.
        """
        shelf = read_json(self._index, {"real": {}, "served": {}})
        shelf["real"] |= real or {}
        digests = {}
        for chart in wanted:
            if chart.is_own and unpacked and (unpacked / chart.name / "Chart.yaml").is_file():
                shelf["real"][chart.name] = store_blob(tar_gz(tree(unpacked / chart.name, chart.name)))
            digests[chart.name] = shelf["real"].get(chart.name) or store_blob(tar_gz(_stand_in(chart.name)))
            # A registry serves it under its digest.
            for ending in (_ending(chart.url), f"blobs/sha256:{digests[chart.name]}"):
                shelf["served"][ending] = digests[chart.name]
        write_json(self._index, shelf | {"standIns": sorted(digests.keys() - shelf["real"].keys())})
        return digests

    def find(self, path: str) -> Path | None:
        digest = read_json(self._index, {"served": {}})["served"].get(_ending(path))
        return blob_path(digest) if digest else None

    def archives(self) -> dict[str, Path | None]:
        """By name, the archive of each real chart, and None for each stand-in."""
        shelf = read_json(self._index, {"real": {}, "standIns": []})
        return dict.fromkeys(shelf["standIns"]) | {name: blob_path(digest) for name, digest in shelf["real"].items()}

    def substitutes(self) -> str:
        names = read_json(self._index, {}).get("standIns", [])
        idle = ", ".join(name for name in names if name not in _NETWORKS)
        sentences = [f"These charts were stand-ins that run nothing: {idle}."] if idle else []
        sentences += [f"A stand-in for {name} enforced no policy." for name in names if name in _NETWORKS]
        return "".join(f" {sentence}" for sentence in sentences)


def _ending(url: str) -> str:
    """What no mirror changes."""
    return "/".join(url.split("/")[-2:])


def _stand_in(name: str) -> Members:
    about = {
        "apiVersion": "v2",
        "name": name,
        "version": "0.0.0-lab",
        "description": "The kubewright lab's stand-in for the chart of the same name.",
    }
    files: Members = (
        tree(GUEST_FILES / "network_chart", name)
        if name in _NETWORKS
        else {f"{name}/templates/marker.yaml": _PLACEHOLDER}
    )
    return {**files, f"{name}/Chart.yaml": json.dumps(about).encode()}
