"""The stacks that are measured, each in a lab without machines."""

import io
import json
import os
import subprocess
import sys
from contextlib import redirect_stderr
from pathlib import Path
from typing import Any

from kubewright.lab.faults import Fault, Faults
from kubewright.lab.folder import LabFolder
from kubewright.lab.session import Lab

ROOT = Path(__file__).parents[1]
MODELS = ROOT / "benchmarks/models"
KUBEWRIGHT = Path(sys.executable).parent / "kubewright"
_PROFILER = "from benchmarks.profiling import profile_into; profile_into({!r})\n"


def sized_model(name: str, *, nodes: int = 1, pools: int = 1) -> dict[str, Any]:
    """A benchmark's model, with so many times the nodes in each pool, and so many times the pools."""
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
    Faults(lab.folder).add(Fault("slow-azure", value=delay))
    (folder / "model.json").write_text(json.dumps(model))
    (folder / "Pulumi.yaml").touch()
    _write_program(folder, "")
    environment = os.environ | {"KUBEWRIGHT_LAB": str(lab.folder.root), "PULUMI_SKIP_CHECKPOINTS": "true"}
    run_kubewright("lab", "up", "--no-boot", "--model", folder / "model.json", environment=environment, cwd=folder)
    return lab


def profile_preview(lab: Lab) -> dict[str, float]:
    folder = lab.folder.root.parent
    _write_program(folder, _PROFILER.format(str(folder / "profile.json")))
    run_pulumi(lab, "preview")
    return dict(json.loads((folder / "profile.json").read_text()))


def profile_check(model: Path, result: Path) -> dict[str, float]:
    program = _PROFILER.format(str(result)) + "from kubewright.cli.main import main; main()"
    subprocess.run([sys.executable, "-c", program, "check", model], cwd=ROOT, capture_output=True, check=True)
    return dict(json.loads(result.read_text()))


def run_pulumi(lab: Lab, *arguments: str) -> None:
    with redirect_stderr(io.StringIO()) as output:
        status = lab.pulumi(*arguments, as_progress=True)
    if status:
        sys.exit(output.getvalue())


def run_kubewright(*arguments: str | Path, environment: dict[str, str] | None = None, cwd: Path = ROOT) -> None:
    result = subprocess.run([KUBEWRIGHT, *arguments], cwd=cwd, env=environment, capture_output=True, text=True)
    if result.returncode:
        sys.exit(result.stderr)


def _write_program(folder: Path, prelude: str) -> None:
    own = (ROOT / "__main__.py").read_text()
    (folder / "__main__.py").write_text(f"import sys; sys.path.insert(0, {str(ROOT)!r})\n{prelude}{own}")


def _new_lab(folder: Path) -> Lab:
    lab = Lab(LabFolder(folder / "lab"))
    lab.open()
    return lab
