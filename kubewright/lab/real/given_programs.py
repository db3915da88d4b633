"""The programs of `--programs DIR`, which someone has built from a checkout."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

from ..errors import LabError
from ..progress import say
from ..supply.cache import store_blob

ORIGIN = "--programs"
# The names that their own Makefiles give them.
_ALIASES = {
    "azure-cloud-controller-manager": "cloud-controller-manager",
    "azure-cloud-node-manager": "cloud-node-manager",
    "cluster-autoscaler-amd64": "cluster-autoscaler",
}
# The start of a 64-bit ELF file, up to its machine type, which is x86-64.
_LINUX_AMD64 = re.compile(rb"\x7fELF\x02\x01.{12}\x3e\x00", re.DOTALL)
# Go records the main module's version, which in a checkout is its tag.
_GO_VERSION = re.compile(rb"\nmod\t\S+\tv(\S+)\t")


@dataclass(frozen=True)
class Program:
    """A program among the mirror's blobs."""

    digest: str
    version: str
    origin: str


def read_programs(folder: Path, known: Collection[str]) -> dict[str, Program]:
    """Keeps a copy of each program, by its name. None is run, since some would call Azure."""
    advice = f"--programs takes a folder with any of these: {', '.join(sorted(known))}."
    if not folder.is_dir():
        raise LabError(f"{folder} is not a folder. {advice}")
    programs = {}
    for path in sorted(path for path in folder.iterdir() if path.is_file()):
        name = _ALIASES.get(path.name, path.name)
        if name not in known:
            say(f"The lab has no use for {path}.")
            continue
        content = path.read_bytes()
        if not _LINUX_AMD64.match(content):
            raise LabError(f"{path} is not a program for Linux on x86-64. Build it with GOOS=linux GOARCH=amd64.")
        digest, version = store_blob(content), _GO_VERSION.search(content)
        programs[name] = Program(digest, version[1].decode() if version else f"sha256:{digest[:12]}", ORIGIN)
    if not programs:
        raise LabError(f"{folder} holds no program that the lab knows. {advice}")
    return programs
