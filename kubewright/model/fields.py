"""The building blocks of the schema: its base class and its kinds of value."""

import ipaddress
import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, PlainSerializer, PlainValidator
from pydantic.alias_generators import to_camel
from pydantic.fields import FieldInfo
from pydantic_core import PydanticCustomError

Network = ipaddress.IPv4Network | ipaddress.IPv6Network
Flags = dict[str, str]


def _list_required(schema: dict[str, Any]) -> None:
    required = [key for key, field in schema["properties"].items() if field.pop("x-required", False)]
    for key in required:
        schema["properties"][key].pop("default", None)
    if required:
        schema["required"] = required


class Section(BaseModel):
    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        alias_generator=to_camel,
        defer_build=True,
        json_schema_extra=_list_required,
    )


def required(stand_in: Any, **constraints: Any) -> Any:
    """A field that must be given. The stand-in only lets the other checks go on when it is missing or wrong."""
    factory = stand_in if callable(stand_in) else lambda: stand_in
    return Field(default_factory=factory, json_schema_extra={"x-required": True}, **constraints)


def is_required(field: FieldInfo) -> bool:
    return isinstance(field.json_schema_extra, dict) and "x-required" in field.json_schema_extra


def invalid(cause: str, fix: str) -> PydanticCustomError:
    return PydanticCustomError("model", "{cause}", {"cause": cause, "fix": fix})


def matching(pattern: str, cause: str, fix: str) -> AfterValidator:
    def validate(text: str) -> str:
        if not re.fullmatch(pattern, text, re.ASCII):
            raise invalid(cause, fix)
        return text

    return AfterValidator(validate)


def _parser(parse: Callable[[str], object], cause: str, fix: str) -> Callable[[object], object]:
    def validate(text: object) -> object:
        try:
            return parse(str(text))
        except ValueError:
            raise invalid(cause, fix) from None

    return validate


def _parsed(parse: Callable[[str], object], cause: str, fix: str) -> BeforeValidator:
    return BeforeValidator(_parser(parse, cause, fix))


@dataclass(frozen=True)
class FamilyRanges:
    """A range for each address family, in the order written."""

    networks: tuple[Network, ...]

    @classmethod
    def parse(cls, text: str) -> "FamilyRanges":
        networks = tuple(ipaddress.ip_network(part.strip()) for part in text.split(","))
        if len({network.version for network in networks}) < len(networks):
            raise ValueError(text)
        return cls(networks)

    def __str__(self) -> str:
        return ",".join(map(str, self.networks))


def resource_id(kind: str, what: str) -> AfterValidator:
    """A check that a text is a resource's ID.

    `kind` is a type as Resource Manager writes it, like Microsoft.Network/virtualNetworks/subnets.
    """
    namespace, *steps = kind.split("/")
    names = "".join(rf"/{step}/[\w.-]+" for step in steps)
    pattern = rf"(?i)/subscriptions/[0-9a-f-]{{36}}/resourceGroups/[\w().-]+/providers/{re.escape(namespace)}{names}"
    form = "".join(f"/{step}/NAME" for step in steps)
    fix = f"Write it like /subscriptions/ID/resourceGroups/NAME/providers/{namespace}{form}."
    return matching(pattern, f"This is not the resource ID of {what}.", fix)


Cidr = Annotated[
    ipaddress.IPv4Network,
    _parsed(
        ipaddress.IPv4Network,
        "This is not an IPv4 range that starts at its first address.",
        "Write it like 10.240.0.0/16.",
    ),
]
Ranges = Annotated[
    FamilyRanges,
    PlainValidator(
        _parser(
            FamilyRanges.parse,
            "This is not a range that starts at its first address, or one such range for each address family.",
            "Write it like 10.244.0.0/16, or for dual stack like 10.244.0.0/16,fc00::/48.",
        ),
        json_schema_input_type=str,
    ),
    PlainSerializer(str),
]
AnyAddress = Annotated[
    ipaddress.IPv4Address | ipaddress.IPv6Address,
    _parsed(ipaddress.ip_address, "This is not an address.", "Write it like 10.0.0.10."),
]
Address = Annotated[
    ipaddress.IPv4Address, _parsed(ipaddress.IPv4Address, "This is not an IPv4 address.", "Write it like 10.240.0.4.")
]
Url = Annotated[
    str,
    matching(
        r"https?://[A-Za-z0-9.-]+(:\d{1,5})?(/[A-Za-z0-9._~%+=/:-]*)?",
        "This is not an http or https URL without a user name or query, which would end up in custom data.",
        "Write it like https://mirror.example.com/path.",
    ),
]
_LABEL = r"[A-Za-z0-9]([A-Za-z0-9-]{0,61}[A-Za-z0-9])?"
HOST_NAME = rf"(?=.{{1,253}}$){_LABEL}(\.{_LABEL})*"
HostName = Annotated[str, matching(HOST_NAME, "This is not a DNS name.", "Write it like example.com.")]
Sha256 = Annotated[str, matching(r"[0-9a-fA-F]{64}", "This is not a SHA-256 digest.", "Give its 64 hex digits.")]
Version = Annotated[
    str,
    matching(r"v?\d{1,4}\.\d{1,4}\.\d{1,4}", "This is not a full version.", "Give three numbers, like 1.34.3."),
    AfterValidator(lambda text: text.removeprefix("v")),
]
VmSize = Annotated[
    str,
    matching(
        r"(?i)(standard|basic)_[a-z0-9_-]+",
        "This is not the name of a VM size.",
        "Write it like Standard_D4s_v5; `az vm list-skus` lists them.",
    ),
]
Uuid = Annotated[
    str,
    matching(r"[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}", "This is not a UUID.", "Give its 32 hex digits."),
]
AzureName = Annotated[
    str,
    matching(r"[\w().-]{1,90}", "This is not the name of an Azure resource.", "Give the name alone, not its ID."),
]
AbsolutePath = Annotated[
    str,
    matching(r"(/(?!\.\.?(/|$))[\w.@+-]+)+", "This is not a plain absolute path.", "Write it like /etc/example/file."),
]
ImageBase = Annotated[
    str,
    matching(
        r"[a-z0-9.-]+(:\d+)?(/[a-z0-9._-]+)*/?",
        "This is not an image repository.",
        "Write it like registry.example.com/kubernetes, with no scheme or tag.",
    ),
]
