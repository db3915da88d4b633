"""Values that stand for a stack's secrets in the lab. They never change, so a second preview shows no difference."""

import base64
import re
from typing import Any

from kubewright.model.problems import KeyPath
from kubewright.model.secrets import UNSET

_TEXT = "made-up"
_GUID = "1ab00000-0000-4000-8000-00000000000a"
_BY_FIELD = {
    r"secret|.*password": "Made-up-in-the-lab-1",
    r"etcdencryptionkey": base64.b64encode(b"made up in the lab".ljust(32, b".")).decode(),
    r"(client|object|tenant|subscription|.*app|.*group)id": _GUID,
    r"keydata|publickey": "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIA4cC9aA/Ij6YuJSh/iw1sMVBQICyl6MOkXPimRRkF02",
    r"urlquery": "sig=made-up",
    r"content": "#!/bin/sh\n",
    r"data": "apiVersion: v1\nkind: ConfigMap\nmetadata:\n  name: made-up-{}\n  namespace: default\n",
    r"values": "madeUp: true\n",
    r"dnsprefix|.*username|realmuser|extensionparameters": "madeup",
    r"https?proxy": "http://proxy.lab.test:3128",
}
_MAPS = ("tags", "customvmtags", "customnodelabels")


def with_made_up_secrets(overlay: Any) -> tuple[Any, list[KeyPath]]:
    """Config with made-up values in the place of its secrets.

    Also returns where they were. One that nothing can stand for is left out, so the base or the default applies.
    """
    found: list[KeyPath] = []

    def visit(value: Any, path: KeyPath) -> Any:
        if is_secret(value):
            found.append(path)
            return _stand_in(path)
        if isinstance(value, list):
            items = (visit(item, (*path, index)) for index, item in enumerate(value))
            return [item for item in items if item is not None]
        if not isinstance(value, dict):
            return value
        visited = {key: visit(item, (*path, key)) for key, item in value.items()}
        # No other key fits these certificates, so the cluster gets its own.
        if _field(path) == "certificateprofile" and any(map(is_secret, value.values())):
            return None
        return {key: item for key, item in visited.items() if item is not None or not is_secret(value[key])}

    return visit(overlay, ()), found


def is_secret(value: object) -> bool:
    return value == UNSET or (isinstance(value, dict) and value.keys() == {"secure"})


def _field(path: KeyPath) -> str:
    return str(path[-1]).lower() if path else ""


def _stand_in(path: KeyPath) -> str | None:
    if _field(path[:-1]) in _MAPS:
        return _TEXT
    text = next((text for pattern, text in _BY_FIELD.items() if re.fullmatch(pattern, _field(path))), None)
    return text and text.format("-".join(str(step) for step in path if isinstance(step, int)))
