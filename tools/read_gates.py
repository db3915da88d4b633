"""Usage: read_gates.py MINOR=SOURCE... Rewrites kubewright/model/gates.json from the source trees of Kubernetes.

It serves the releases whose programs tools/read_flags.py has not run.
"""

import json
import sys
from pathlib import Path

import yaml

TABLE = Path(__file__).parents[1] / "kubewright/model/gates.json"


def read_gates(source: Path) -> dict[str, str]:
    listed = yaml.safe_load(
        (source / "test/compatibility_lifecycle/reference/versioned_feature_list.yaml").read_bytes()
    )
    is_locked = {gate["name"]: gate["versionedSpecs"][-1]["lockToDefault"] for gate in listed}
    return {
        "switchable": " ".join(sorted(["AllAlpha", "AllBeta", *(name for name in is_locked if not is_locked[name])])),
        "locked": " ".join(sorted(filter(is_locked.get, is_locked))),
    }


if __name__ == "__main__":
    sources = dict(argument.split("=", 1) for argument in sys.argv[1:])
    TABLE.write_text(json.dumps({minor: read_gates(Path(path)) for minor, path in sources.items()}, indent=1) + "\n")
