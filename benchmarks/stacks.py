"""The stacks that are measured, each in a lab without machines."""

import io
import json
import os
import subprocess
import sys
from contextlib import redirect_stderr
from pathlib import Path
from typing import Any

from kubewright.lab.faults import Faults
from kubewright.lab.folder import LabFolder
from kubewright.lab.session import Lab

MODELS = Path(__file__).parent / "models"
KUBEWRIGHT = Path(sys.executable).parent / "kubewright"


def sized_model(name: str, *, nodes: int = 1, pools: int = 1) -> dict[str, Any]:
    """With so many times the nodes in each pool, and so many times the pools."""
    model: dict[str, Any] = json.loads((MODELS / f"{name}.json").read_text())
    given = model["properties"]["agentPoolProfiles"] * pools
    model["properties"]["agentPoolProfiles"] = [
        pool | {"name": f"pool{index}", "count": pool["count"] * nodes} for index, pool in enumerate(given)
    ]
    return model


def empty_stack(folder: Path) -> Lab:
    lab = _new_lab(folder)
    (folder / "__main__.py").write_text("import pulumi\n")
    lab.engine.configure(folder, {})
    run_pulumi(lab, "up", "--yes", "--skip-preview")
    return lab


def cluster_stack(folder: Path, model: dict[str, Any], delay: float = 0) -> Lab:
    lab = _new_lab(folder)
    Faults(lab.folder).add("slow-azure", str(delay))
    (folder / "model.json").write_text(json.dumps(model))
    environment = os.environ | {"KUBEWRIGHT_LAB": str(lab.folder.root), "PULUMI_SKIP_CHECKPOINTS": "true"}
    run_kubewright("lab", "up", "--no-boot", "--model", folder / "model.json", environment=environment)
    return lab


def run_pulumi(lab: Lab, *arguments: str) -> None:
    with redirect_stderr(io.StringIO()) as output:
        status = lab.pulumi(*arguments, as_progress=True)
    if status:
        sys.exit(output.getvalue())


def run_kubewright(*arguments: str | Path, environment: dict[str, str] | None = None) -> None:
    result = subprocess.run([KUBEWRIGHT, *arguments], env=environment, capture_output=True, text=True)
    if result.returncode:
        sys.exit(result.stderr)


def _new_lab(folder: Path) -> Lab:
    lab = Lab(LabFolder(folder / "lab"))
    lab.open()
    return lab
