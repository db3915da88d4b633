import os
from pathlib import Path

import pytest

from tests.support.applications import parts_of

_VARIABLES = {"--programs": "KUBEWRIGHT_PROGRAMS", "--charts": "KUBEWRIGHT_CHARTS"}


@pytest.fixture(scope="session")
def real_flags():
    folders = [
        f"{flag}={Path(os.environ[name]).resolve()}" for flag, name in _VARIABLES.items() if os.environ.get(name)
    ]
    return ["--real", *folders, *([f"--from={origin}"] if (origin := os.environ.get("KUBEWRIGHT_FROM")) else [])]


@pytest.fixture(scope="session")
def new_real_lab(new_booted_lab, real_flags):
    def make(changes):
        lab = new_booted_lab(changes)
        lab.flags = real_flags
        return lab

    return make


@pytest.fixture(scope="session")
def require_real(cannot_run):
    """A case that is about a real program does not pass on its stand-in."""

    def require(lab, *names):
        if lacking := [name for name in names if not parts_of(lab).get(name, {}).get("real")]:
            cannot_run(f"The lab has no real {', '.join(lacking)}. Set KUBEWRIGHT_PROGRAMS and KUBEWRIGHT_CHARTS.")

    return require
