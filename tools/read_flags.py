"""Usage: read_flags.py VERSION... Rewrites kubewright/model/flags.json from those releases' own --help."""

import json
import re
import subprocess
import sys
from pathlib import Path

from kubewright.lab.supply.programs import ensure_kubernetes

TABLE = Path(__file__).parents[1] / "kubewright/model/flags.json"
COMPONENTS = ("kubelet", "kube-apiserver", "kube-controller-manager", "kube-scheduler")
_KINDS = {"": "boolean", "duration": "duration", "int": "integer", "int32": "integer", "Level": "integer"}
_KINDS |= {"float": "number", "float32": "number"}


def read_release(version: str) -> dict[str, object]:
    """Flags are listed by their kind of value, as one string a kind."""
    folder = ensure_kubernetes(version)
    helps = {name: subprocess.check_output([folder / name, "--help"], text=True) for name in COMPONENTS}
    release: dict[str, object] = {}
    for name, text in helps.items():
        flags: dict[str, list[str]] = {}
        for flag, kind in sorted(set(re.findall(r"^ {2,6}(?:-\w, )?--([\w-]+) ?(\S*)", text, re.MULTILINE))):
            flags.setdefault(_KINDS.get(kind, "text"), []).append(flag)
        release[name] = {kind: " ".join(names) for kind, names in sorted(flags.items())}
    release["gates"] = " ".join(sorted(set(re.findall(r"(\w+)=true\|false", helps["kube-apiserver"]))))
    plugins = re.findall(r"list of admission plugins: ([\w, ]+)\.", helps["kube-apiserver"])[0]
    release["admission"] = plugins.replace(",", "")
    return release


if __name__ == "__main__":
    releases = {version.rpartition(".")[0]: read_release(version) for version in sys.argv[1:]}
    TABLE.write_text(json.dumps(releases, indent=1) + "\n")
