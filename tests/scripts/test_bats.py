"""Runs each bats file. They use stub commands, and need no root."""

import shutil
import subprocess
from pathlib import Path

import pytest


@pytest.mark.parametrize("file", sorted(Path(__file__).parent.glob("*.bats")), ids=lambda path: path.stem)
def test_bats_file_passes(file, cannot_run):
    if not shutil.which("bats") or not shutil.which("jq"):
        cannot_run("bats and jq are needed. `make setup` installs them as root.")
    result = subprocess.run(["bats", "--print-output-on-failure", file], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    assert result.stdout.count("\nok ") == file.read_text().count("@test ")
