"""Running the host's tools."""

import shlex
import subprocess
from pathlib import Path

from .errors import LabError


def run(*command: str | Path, text_in: str | None = None) -> str:
    """Returns standard output. Raises LabError, with the tool's own words, if it fails."""
    words = [str(word) for word in command]
    try:
        result = subprocess.run(words, input=text_in or "", capture_output=True, text=True, errors="replace")
    except FileNotFoundError:
        raise LabError(f"The lab needs `{words[0]}`. Run `kubewright lab setup`.") from None
    if result.returncode:
        raise LabError(f"`{shlex.join(words)}` failed:\n{(result.stderr or result.stdout)[-2000:]}")
    return result.stdout
