"""Checks and migration of the settings for Windows pools."""

from typing import Any

from .problems import Problems
from .schema import ApiModel


def check_windows(model: ApiModel, problems: Problems) -> None:
    pass


def migrate_windows(model: dict[str, Any], changes: Problems) -> None:
    pass
