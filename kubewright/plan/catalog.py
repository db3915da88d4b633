"""Access to catalog.yaml."""

from functools import cache
from importlib import resources
from typing import Any

import yaml


@cache
def catalog() -> dict[str, Any]:
    text = resources.files(__package__).joinpath("catalog.yaml").read_text(encoding="utf-8")
    return dict(yaml.safe_load(text))
