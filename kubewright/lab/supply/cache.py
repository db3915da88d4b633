"""Things that are built once and kept in the user's cache folder."""

import fcntl
import hashlib
import shutil
import uuid
from collections.abc import Callable
from pathlib import Path

from ..folder import cache_folder
from ..progress import say


def built(name: str, what: str, build: Callable[[Path], None]) -> Path:
    """The folder that `build` fills. A build that was cut short is never used."""
    folder, draft = cache_folder() / name, cache_folder() / f"{name}.draft"
    with (cache_folder() / f"{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not folder.exists():
            say(f"{what}. This is done once, and kept in {cache_folder()}.")
            shutil.rmtree(draft, ignore_errors=True)
            draft.mkdir()
            build(draft)
            draft.rename(folder)
    return folder


def is_built(name: str) -> bool:
    return (cache_folder() / name).exists()


def short_digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]


def blob_path(digest: str) -> Path:
    return cache_folder() / "blobs" / digest


def store_blob(content: bytes) -> str:
    digest = hashlib.sha256(content).hexdigest()
    path = blob_path(digest)
    if not path.exists():
        path.parent.mkdir(exist_ok=True)
        # Labs that run side by side share the cache.
        draft = path.with_suffix(f".{uuid.uuid4().hex}")
        draft.write_bytes(content)
        draft.replace(path)
    return digest
