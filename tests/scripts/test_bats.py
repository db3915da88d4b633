"""Runs each bats file. They use stub commands, and need no root."""

import re
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import pytest


@pytest.mark.parametrize("file", sorted(Path(__file__).parent.glob("*.bats")), ids=lambda path: path.stem)
def test_bats_file_passes(file, cannot_run):
    if not shutil.which("bats") or not shutil.which("jq"):
        cannot_run("bats and jq are needed. `make setup` installs them as root.")
    result = subprocess.run(["bats", "--print-output-on-failure", file], capture_output=True, text=True)
    assert result.returncode == 0, result.stdout + result.stderr
    assert result.stdout.count("\nok ") == file.read_text().count("@test ")


def test_no_two_libraries_define_the_same_name():
    """They are all sourced into one shell."""
    folder = Path(__file__).parents[2] / "scripts/linux"
    text = "".join(path.read_text() for part in ("lib", "actions") for path in (folder / part).rglob("*.sh"))
    names = Counter(re.findall(r"^(\w+)(?:\(\) \{|=)", text, re.MULTILINE))
    assert len(names) > 100 and [name for name, count in names.items() if count > 1] == []
