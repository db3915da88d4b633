"""The wheel carries the components and the node scripts."""

import shutil
import subprocess
import sys
import zipfile

import pytest

from tests.support.models import EXAMPLE, ROOT

pytestmark = pytest.mark.engine


def test_the_wheel_has_every_source_file_and_renders_by_itself(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    homes = {"kubewright": "kubewright", "components": "kubewright/components", "scripts": "kubewright/scripts"}
    for name in homes:
        shutil.copytree(ROOT / name, source / name, ignore=shutil.ignore_patterns("__pycache__"))
    wanted = {
        f"{home}/{path.relative_to(source / name)}"
        for name, home in homes.items()
        for path in (source / name).rglob("*")
        if path.is_file()
    }
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)
    subprocess.run([sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "-w", tmp_path, source], check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert {name for name in wheel.namelist() if ".dist-info/" not in name} == wanted
        wheel.extractall(site)
    program = (
        "import kubewright.components as c; assert c.Cluster and 'site/kubewright' in c.__file__;"
        "from kubewright.cli.main import main; main()"
    )
    subprocess.run([sys.executable, "-c", program, "render", EXAMPLE, "--out", tmp_path / "out"], cwd=site, check=True)
    assert (tmp_path / "out/masters/retire/main.sh").read_text() == (ROOT / "scripts/linux/main.sh").read_text()
