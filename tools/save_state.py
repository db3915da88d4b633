"""Saves a lab without machines as tests/engine/states/format-N.tar.xz, which later releases must go on opening."""

import gzip
import json
import lzma
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from kubewright.lab.azure.store import masked
from kubewright.lab.supply.archives import tar_gz
from kubewright.plan.catalog import catalog
from kubewright.plan.update.record import RECORD_FORMAT

ROOT = Path(__file__).parents[1]
_PINNED = ("jq", "containerd", "runc", "cniPlugins")


def save(lab: Path) -> bytes:
    """Builds a stack in the lab and saves its state.

    Its keys were made for it alone, and are kept only as Pulumi encrypts them.
    """
    model = json.loads((ROOT / "examples/private-with-mixed-pools.json").read_text())
    pins = {name: {"version": catalog()["downloads"][name]["version"]} for name in _PINNED}
    model["properties"]["orchestratorProfile"]["kubernetesConfig"]["downloads"] = pins
    file = lab.with_name("model.json")
    file.write_text(json.dumps(model, indent=2))
    command = [str(Path(sys.executable).with_name("kubewright")), "lab", "up", "--no-boot", "--model", str(file)]
    subprocess.run(command, cwd=ROOT, env=os.environ | {"KUBEWRIGHT_LAB": str(lab)}, check=True)
    state = json.loads((lab / "backend/.pulumi/stacks/kubewright/lab.json").read_text())
    for resource in state["checkpoint"]["latest"]["resources"]:
        resource.pop("sourcePosition", None)
    state["checkpoint"].pop("config", None)
    resources = json.loads((lab / "azure.json").read_text())
    stack = re.findall(r"^encryptionsalt: .*\n", (lab / "project/Pulumi.lab.yaml").read_text(), re.MULTILINE)[0]
    return tar_gz(
        {
            "model.json": file,
            **{f"lab/{name}": lab / name for name in ("ca.pem", "pulumi/passphrase", "backend/.pulumi/meta.yaml")},
            "lab/lab.json": b"{}",
            "lab/azure.json": json.dumps(masked(resources)).encode(),
            "lab/project/Pulumi.lab.yaml": stack.encode(),
            "lab/backend/.pulumi/stacks/kubewright/lab.json": json.dumps(state).encode(),
        }
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        # The scripts are in it many times, too far apart for gzip.
        archive = lzma.compress(gzip.decompress(save(Path(folder, "lab"))))
        (ROOT / f"tests/engine/states/format-{RECORD_FORMAT}.tar.xz").write_bytes(archive)
