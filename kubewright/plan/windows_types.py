"""What only a Windows machine has."""

from dataclasses import dataclass


@dataclass(frozen=True)
class WindowsMachine:
    pass
