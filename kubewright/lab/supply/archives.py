"""Tar archives that are the same bytes every time."""

import gzip
import io
import tarfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath


@dataclass(frozen=True)
class Link:
    target: str


Members = Mapping[str, Path | bytes | Link]


def tar(members: Members) -> bytes:
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, source in sorted(members.items()):
            entry = tarfile.TarInfo(name)
            entry.mode = 0o755
            if isinstance(source, Link):
                entry.type, entry.linkname = tarfile.SYMTYPE, source.target
                archive.addfile(entry)
            else:
                content = source if isinstance(source, bytes) else source.read_bytes()
                entry.size = len(content)
                archive.addfile(entry, io.BytesIO(content))
    return buffer.getvalue()


def tar_gz(members: Members) -> bytes:
    return gzip.compress(tar(members), compresslevel=1, mtime=0)


def tree(folder: Path, prefix: str) -> dict[str, Path]:
    files = (path for path in folder.rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    return {str(PurePosixPath(prefix, path.relative_to(folder))): path for path in files}
