"""`kubewright lab secret`: gives the lab a secret that a model reads from Key Vault."""

import sys
from typing import Annotated

import typer

from kubewright.lab.errors import LabError

from .current import current_lab


def secret(
    vault: Annotated[str, typer.Argument(help="The vault's name.")],
    name: Annotated[str, typer.Argument(help="The secret's name.")],
) -> None:
    """Store standard input, less a last line break, in a vault of the lab. It is kept unencrypted, so make one up."""
    from kubewright.lab.seeds.vault_secrets import store_secret

    try:
        value = sys.stdin.buffer.read().decode().removesuffix("\n")
    except UnicodeDecodeError:
        raise LabError("A secret is text in UTF-8. Give a certificate as PEM.") from None
    lab = current_lab()
    lab.open()
    store_secret(lab.folder, vault, name, value)
