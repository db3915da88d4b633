"""`kubewright migrate`: chooses the version, rewrites the model, and checks the result."""

import re
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from kubewright.model.aks_engine.migrate import migrate
from kubewright.model.load import ModelSource, read_data
from kubewright.model.problems import ModelError, Problem, Problems
from kubewright.plan.catalog import catalog
from kubewright.plan.software import as_numbers, minor_of, newest_version
from kubewright.review import OFFLINE_LOCATION, review

_VERSION = re.compile(r"v?(\d{1,4}\.\d{1,4})(\.\d{1,4})?", re.ASCII)


@dataclass(frozen=True)
class Migration:
    model: dict[str, Any]
    changes: list[Problem]
    remaining: list[Problem]


def migrate_file(path: Path, wanted: str | None, *, keep_certificates: bool = False) -> Migration:
    """Migrates a model file.

    Raises ModelError if a part of the file would be lost, as a misspelt or doubled key would be.
    """
    reading = Problems()
    data = read_data(ModelSource(path), reading)
    version = _supported(wanted) if wanted else _successor(data)
    if wanted and not version:
        cause = f"kubewright does not build the --kubernetes-version {wanted}."
        reading.error((), cause, f"Use one of {', '.join(catalog()['kubernetes'])}.")
    reading.raise_errors()
    changes = Problems(reading.positions)
    model = migrate(data, version, changes, keep_certificates=keep_certificates)
    try:
        review(ModelSource(overlay=model), OFFLINE_LOCATION)
    except ModelError as error:
        return Migration(model, list(changes), [problem for problem in error.problems if problem.severity == "error"])
    return Migration(model, list(changes), [])


def _supported(text: str) -> str | None:
    match = _VERSION.fullmatch(text)
    if not match or match[1] not in catalog()["kubernetes"]:
        return None
    return match[1] + match[2] if match[2] else newest_version(match[1])


def _successor(data: dict[str, Any]) -> str | None:
    """A version that is too old moves to the newest. One that never existed is a fault, and stays."""
    profile = (data.get("properties") or {}).get("orchestratorProfile") or {}
    given = [text for key in ("orchestratorVersion", "orchestratorRelease") if (text := profile.get(key))]
    if not all(map(_VERSION.fullmatch, given)):
        return None
    oldest = as_numbers(next(iter(catalog()["kubernetes"])))
    if all((1, 0) <= as_numbers(minor_of(text)) < oldest for text in given):
        return newest_version()
    return _supported(given[0]) if len(set(map(minor_of, given))) == 1 else None
