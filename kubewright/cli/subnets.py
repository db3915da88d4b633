"""The --subnet option."""

from ipaddress import IPv4Network
from typing import Annotated

import typer

Subnets = Annotated[
    list[str] | None, typer.Option("--subnet", metavar="NAME=CIDR", help="The range of an existing subnet. Repeatable.")
]


def parse_subnets(options: list[str] | None) -> dict[str, IPv4Network]:
    try:
        return {name: IPv4Network(cidr) for name, _, cidr in (option.partition("=") for option in options or ())}
    except ValueError as error:
        raise typer.BadParameter(f"{error}. Write it like masters=10.1.2.0/24.", param_hint="--subnet") from None
