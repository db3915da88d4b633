"""Files from their publishers, checked against the publishers' own digests."""

import hashlib
import io
import tarfile
import urllib.request
from dataclasses import dataclass
from pathlib import PurePosixPath
from urllib.parse import urlsplit

from ..errors import LabError

_SECONDS = 30


class ChecksumError(LabError):
    """A publisher answered with something other than what it promised."""


@dataclass(frozen=True)
class Published:
    """A file's address, with its SHA-256 or else the address of a file of checksums."""

    url: str
    sha256: str = ""
    checksums: str = ""

    @property
    def host(self) -> str:
        return str(urlsplit(self.url).hostname)


def download(published: Published) -> bytes:
    """Raises OSError if the publisher cannot be reached."""
    promised, content = published.sha256.encode() or _read(published.checksums), _read(published.url)
    if hashlib.sha256(content).hexdigest().encode() not in promised.lower():
        raise ChecksumError(f"{published.url} does not match its checksum.")
    return content


def take_out(published: Published, content: bytes, name: str) -> bytes:
    """A program of an archive, or the download itself where that is no archive."""
    if not published.url.endswith((".tgz", ".tar.gz")):
        return content
    with tarfile.open(fileobj=io.BytesIO(content)) as archive:
        for member in archive:
            if PurePosixPath(member.name).name == name and (stream := archive.extractfile(member)):
                return stream.read()
    raise OSError(f"{published.url} has no {name}")


def _read(url: str) -> bytes:
    with urllib.request.urlopen(url, timeout=_SECONDS) as answer:
        return bytes(answer.read())
