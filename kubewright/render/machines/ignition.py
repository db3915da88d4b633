"""Flatcar's custom data."""

import json
from collections.abc import Mapping

from ..assets import packed, template

# Linking these to /dev/null keeps Flatcar's own Docker and containerd, with their units, out of /usr.
_SYSTEM_EXTENSIONS = ("docker-flatcar", "containerd-flatcar")


def ignition_config(folder: str, files: Mapping[str, str]) -> str:
    storage = {
        "files": [
            {
                "path": f"{folder}/{path}",
                "mode": 0o600,
                "contents": {"compression": "gzip", "source": f"data:;base64,{packed(text)}"},
            }
            for path, text in files.items()
        ],
        "links": [
            {"path": f"/etc/extensions/{name}.raw", "target": "/dev/null", "overwrite": True}
            for name in _SYSTEM_EXTENSIONS
        ],
    }
    unit = {
        "name": "kubewright-prepare.service",
        "enabled": True,
        "contents": template("kubewright-prepare.service", folder=folder),
    }
    config = {"ignition": {"version": "3.3.0"}, "storage": storage, "systemd": {"units": [unit] if files else []}}
    return json.dumps(config, indent=1) + "\n"
