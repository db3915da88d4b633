"""Faults that stay in force until they are lifted."""

from typing import Literal

from .folder import LabFolder, read_json, write_json

Kind = Literal["missing-download", "corrupt-download", "denied-blobs", "failed-script", "slow-azure"]


class Faults:
    def __init__(self, folder: LabFolder) -> None:
        self._path = folder.faults

    def add(self, kind: Kind, subject: str = "") -> None:
        write_json(self._path, [*read_json(self._path, []), [kind, subject]])

    def lift_all(self) -> None:
        self._path.unlink(missing_ok=True)

    def delay(self) -> float:
        """The seconds that each of Azure's writes takes."""
        return next((float(text) for kind, text in reversed(read_json(self._path, [])) if kind == "slow-azure"), 0)

    def applies(self, kind: Kind, text: str = "") -> bool:
        """Whether a fault of this kind names any part of `text`."""
        return any(listed == kind and subject in text for listed, subject in read_json(self._path, []))
