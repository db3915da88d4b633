"""The tutorial's commands run, and print what it shows. Numbers and spacing may differ."""

import os
import re
import subprocess

import pytest

from tests.support.lab import KUBEWRIGHT
from tests.support.models import ROOT

pytestmark = [pytest.mark.booted, pytest.mark.long]

TEXT = (ROOT / "docs/tutorial.md").read_text()
BLOCKS = "".join(re.findall(r"^```console\n(.*?)^```", TEXT, re.MULTILINE | re.DOTALL))
STEPS = re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", BLOCKS, re.MULTILINE)


def plain(text):
    """Without times, counts, digests, folders and padding."""
    masked = re.sub(r"\S*/(?=model\.yaml)", "", re.sub(r"\b[0-9a-f]{8}\b|(\d+[ms]?)+", "0", text))
    return [" ".join(re.sub("-{3,}", "-", line).split()) for line in masked.splitlines() if line.strip()]


def test_each_step_prints_what_the_tutorial_shows(new_booted_lab):
    lab, missing = new_booted_lab(), []
    folder, environment = lab.folder.parent, lab.environment | {"PATH": f"{KUBEWRIGHT.parent}:{os.environ['PATH']}"}
    (folder / "model.yaml").write_text(re.search(r"```yaml\n(.*?)```", TEXT, re.DOTALL)[1])
    assert len(STEPS) > 8
    try:
        for command, shown in STEPS:
            options = {
                "stdout": subprocess.PIPE,
                "stderr": subprocess.STDOUT,
                "stdin": subprocess.DEVNULL,
                "text": True,
            }
            result = subprocess.run(["bash", "-c", command], cwd=folder, env=environment, **options)
            print(f"$ {command}\n{result.stdout}")
            assert bool(result.returncode) == ("error:" in shown or "preview" in command), command
            missing += [line for line in plain(shown) if line != "..." and line not in plain(result.stdout)]
    finally:
        lab.destroy()
    assert missing == []
