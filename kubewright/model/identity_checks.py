"""Checks and migration of the settings for identity and encryption."""

from typing import Any

from .problems import Problems
from .schema import ApiModel


def check_identity(model: ApiModel, problems: Problems) -> None:
    pass


def migrate_identity(model: dict[str, Any], changes: Problems) -> None:
    pass
