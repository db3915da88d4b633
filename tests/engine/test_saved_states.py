"""What an earlier release stored still opens, and nothing in it is replaced."""

import re
import tarfile
from pathlib import Path

import pytest

from kubewright.plan.update.record import RECORD_FORMAT
from tests.support.lab import LabDriver

pytestmark = pytest.mark.engine


@pytest.mark.parametrize("version", range(1, RECORD_FORMAT + 1))
def test_a_saved_stack_previews_with_no_replacement(tmp_path, version):
    with tarfile.open(Path(__file__).with_name("states") / f"format-{version}.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    lab = LabDriver(tmp_path)
    # The project file names this checkout, so it is not saved. A preview writes it in full.
    (lab.folder / "project/Pulumi.yaml").write_text("name: kubewright\nruntime: python\n")
    lab.run("pulumi", "stack", "select", "lab")
    text = lab.run("preview", "--model", lab.model_file).stdout
    assert int(re.search(r"(\d+) unchanged", text)[1]) > 80
    # Leaf certificates are renewed as they age.
    assert set(re.findall(r"^ *(?:\+-|-) +(\S+:\S+) ", text, re.MULTILINE)) <= {"tls:index:LocallySignedCert"}
