"""What Helm installs."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Addons:
    pass
