"""The random plugin."""

import base64
import secrets
import string

from .diff import Properties
from .local import LocalResources

_CLASSES = {
    "lower": string.ascii_lowercase,
    "upper": string.ascii_uppercase,
    "numeric": string.digits,
    "special": "!@#$%&*()-_=+[]{}<>:?",
}


def random_password(inputs: Properties) -> tuple[str, Properties]:
    if unknown := inputs.keys() - {"length", "keepers", *_CLASSES}:
        raise ValueError(f"the lab does not model {sorted(unknown)}")
    alphabet = "".join(characters for name, characters in _CLASSES.items() if inputs.get(name, True))
    return "none", {"result": "".join(secrets.choice(alphabet) for _ in range(inputs["length"]))}


def random_id(inputs: Properties) -> tuple[str, Properties]:
    value = secrets.token_bytes(inputs["byteLength"])
    return base64.urlsafe_b64encode(value).decode().rstrip("="), {"hex": value.hex()}


def random_bytes(inputs: Properties) -> tuple[str, Properties]:
    value = secrets.token_bytes(inputs["length"])
    return "none", {"base64": base64.b64encode(value).decode(), "hex": value.hex()}


class Random(LocalResources):
    def __init__(self) -> None:
        super().__init__(
            {
                "random:index/randomPassword:RandomPassword": random_password,
                "random:index/randomId:RandomId": random_id,
                "random:index/randomBytes:RandomBytes": random_bytes,
            }
        )
