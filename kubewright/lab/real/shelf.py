"""A lab's record of its real parts, from which its mirror serves them."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ..folder import LabFolder, read_json, write_json
from ..supply.cache import blob_path
from ..supply.debian import Debian
from ..supply.mirror import runtime_files
from ..supply.parts import Part
from .given_programs import Program
from .stock import Item


class RealShelf:
    def __init__(self, folder: LabFolder) -> None:
        self._path = folder.root / "real.json"

    def save(self, debian: Debian, items: Mapping[str, Item], given: Mapping[str, Program]) -> None:
        programs = {name: blob_path(digest) for name, digest in _blobs(items.values(), "program").items()}
        record = {
            "items": {key: asdict(item) for key, item in items.items()},
            "given": {name: asdict(program) for name, program in given.items()},
            "files": runtime_files(debian, programs),
            "images": _blobs(items.values(), "image"),
        }
        write_json(self._path, record)

    def index(self) -> dict[str, Any]:
        """The record. Its `files` and `images` have the form of a mirror's index, and are searched first."""
        return dict(read_json(self._path, {"items": {}, "given": {}, "files": [], "images": {}}))

    def items(self) -> dict[str, Item]:
        return {
            key: Item(**item | {"part": Part(**item["part"]), "given": tuple(item["given"])})
            for key, item in self.index()["items"].items()
        }

    def given(self) -> dict[str, Program]:
        """The programs of every `--programs` so far."""
        return {name: Program(**program) for name, program in self.index()["given"].items()}

    def charts(self) -> dict[str, str]:
        return _blobs(self.items().values(), "chart")

    def run_command_program(self) -> Path | None:
        return next(map(blob_path, _blobs(self.items().values(), "handler").values()), None)

    def over(self, default: Iterable[Part]) -> list[Part]:
        """The default lab's parts, with those of this shelf in their place."""
        served = [item.part for item in self.items().values() if item.blobs]
        names = {part.name for part in served}
        return [*(part for part in default if part.name not in names), *dict.fromkeys(served)]


def _blobs(items: Iterable[Item], kind: str) -> dict[str, str]:
    return {name: digest for item in items if item.kind == kind for name, digest in item.blobs.items()}
