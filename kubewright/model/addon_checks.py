"""Checks and migration of the settings for add-ons."""

from typing import Any

from .problems import Problems
from .schema import ApiModel


def check_addons(model: ApiModel, problems: Problems) -> None:
    pass


def migrate_addons(model: dict[str, Any], changes: Problems) -> None:
    pass
