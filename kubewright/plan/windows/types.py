"""What only a Windows machine has."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal


class Password:
    """The administrator's password.

    Its text shows in no repr and no digest. A pool's name is public, and a password could be guessed from it.
    """

    def __init__(self, text: str) -> None:
        self.text = text

    def __repr__(self) -> str:
        return "(password)"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Password) and other.text == self.text


@dataclass(frozen=True)
class WindowsMachine:
    """The settings that only a Windows machine has.

    `certificates` is by vault: each one's address and store. An option that is off is None or empty.
    """

    admin: str
    password: Password
    pause_image: str
    ssh: Literal[True] | None
    automatic_updates: Literal[True] | None
    hybrid_benefit: Literal[True] | None
    always_pull_pause: Literal[True] | None
    secure_tls: Literal[True] | None
    direct_server_return: Literal[True] | None
    csi_proxy_image: str | None
    certificates: Mapping[str, tuple[tuple[str, str], ...]]
