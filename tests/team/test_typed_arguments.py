"""The typed arguments follow the schema, and a type checker finds mistakes with them."""

import subprocess
import sys

import pytest

from tests.support.models import ROOT
from tools.write_arguments import MODULE, arguments_module

MISTAKES = """
import pulumi
from components import ClusterArgs
ClusterArgs(api_model={"properties": {"masterProfile": {"vnetSubnetID": pulumi.Output.secret("a")}}})
ClusterArgs(api_model={"properties": {"masterProfile": {"count": pulumi.Output.secret(3)}}})
ClusterArgs(api_model={"properties": {"masterProfile": {"dnsPrefx": "a"}}})
"""


def test_the_module_is_current():
    assert MODULE.read_text() == arguments_module(), "Run `python -m tools.write_arguments`."


@pytest.mark.engine  # For its time.
def test_mypy_refuses_a_misspelt_key_and_an_output_for_a_count(tmp_path):
    (program := tmp_path / "mistakes.py").write_text(MISTAKES)
    result = subprocess.run([sys.executable, "-m", "mypy", program], cwd=ROOT, capture_output=True, text=True)
    assert [line.split(":")[1] for line in result.stdout.splitlines() if ": error:" in line] == ["5", "6"], result
