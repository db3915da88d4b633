"""Finds each real part: among those that were given, else at its publisher, else in a Go module."""

import re
import shutil
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import TypeVar
from urllib.parse import urlsplit

from ..commands import run
from ..errors import LabError
from ..host_tools import find_pulumi, run_pulumi_installer
from ..progress import say
from ..supply.archives import tar_gz, tree
from ..supply.cache import blob_path, built, short_digest, store_blob
from ..supply.downloads import ChecksumError, Published, download, take_out
from ..supply.programs import download_kubernetes, ensure_kubernetes, note_origin
from . import go_builds
from .given_programs import Program
from .modules import PULUMI_VERSION, kubernetes_module, module_of, module_of_chart
from .published_images import fetch_image

_Found = TypeVar("_Found")
# How urllib and skopeo begin an error in which no server has answered.
_NO_CONNECTION = re.compile("urlopen error|dial tcp")


class Origin(StrEnum):
    PUBLISHERS = "publishers"
    GO = "go"


class UnavailableError(LabError):
    """No source has a part. The message has each one's reason."""


@dataclass
class Sources:
    """`programs` are those of `--programs`, and `charts` is the folder of `--charts`."""

    origins: tuple[Origin, ...] = tuple(Origin)
    programs: Mapping[str, Program] = field(default_factory=dict)
    charts: Path | None = None
    _unreachable: set[str] = field(default_factory=set)

    def kubernetes(self, version: str) -> Path:
        def build(folder: Path) -> None:
            if not (module := kubernetes_module(version)):
                raise LabError("No module is pinned for it.")
            # kubeadm and the node scripts compare versions, so the programs must report the one that was asked for.
            go_builds.build_module(module, folder, f"v{version}")
            stamp = "" if module.version == f"v{version}" else f", and stamped as {version}"
            note_origin(folder, go_builds.origin_of(module) + stamp, module.version.removeprefix("v"))

        def obtain(folder: Path) -> None:
            self._first("dl.k8s.io", partial(download_kubernetes, version, folder), partial(build, folder))

        return ensure_kubernetes(version, obtain)

    def pulumi(self) -> tuple[Path, str]:
        """The current engine, or else the installed one, and its origin."""
        if not (installed := find_pulumi()):
            raise LabError("The lab needs `pulumi`. Run `kubewright lab setup`.")

        def install() -> tuple[Path, str]:
            fetch = partial(run_pulumi_installer, version=PULUMI_VERSION)
            folder = built(f"pulumi-{PULUMI_VERSION}", f"Fetching Pulumi {PULUMI_VERSION}", fetch)
            return folder / "bin/pulumi", "get.pulumi.com"

        def build() -> tuple[Path, str]:
            program = self._build("pulumi")
            return _beside_installed_host(program, installed), f"{program.origin}, with the installed host for Python"

        try:
            return self._first("get.pulumi.com", install, build)
        except UnavailableError as error:
            say(f"pulumi stays as in the default lab. {error}")
            return Path(installed), installed

    def released_programs(self, names: Iterable[str], release: Published) -> dict[str, Program]:
        """The programs of one download, such as containerd's three."""

        def fetch() -> dict[str, Program]:
            content, version = self._download(release), re.search(r"\d+\.\d+\.\d+", urlsplit(release.url).path)
            return {
                name: Program(store_blob(take_out(release, content, name)), version[0] if version else "", release.host)
                for name in names
            }

        if all(name in self.programs for name in names):
            return {name: self.programs[name] for name in names}
        return self._first(release.host, fetch, lambda: {name: self._build(name) for name in names})

    def published_image(self, reference: str) -> str:
        return self._first(reference.partition("/")[0], partial(fetch_image, reference), None)

    def can_build(self, name: str) -> bool:
        return name in self.programs or (Origin.GO in self.origins and module_of(name) is not None)

    def program(self, name: str) -> Program:
        return self.programs.get(name) or self._first("", None, partial(self._build, name))

    def chart(self, name: str, published: Published) -> tuple[bytes, str]:
        """A chart's archive, and its origin."""

        def build() -> tuple[bytes, str]:
            if not (module := module_of_chart(name)):
                raise LabError("No module is pinned for it.")
            return (go_builds.ensure_module(module) / f"{name}.tgz").read_bytes(), f"the Go module {module.path}"

        if self.charts and (self.charts / name / "Chart.yaml").is_file():
            return tar_gz(tree(self.charts / name, name)), "--charts"
        return self._first(published.host, lambda: (self._download(published), published.host), build)

    def _download(self, published: Published) -> bytes:
        def fetch(folder: Path) -> None:
            (folder / "file").write_bytes(download(published))

        return (built(f"file-{short_digest(published)}", f"Fetching {published.url}", fetch) / "file").read_bytes()

    def _build(self, name: str) -> Program:
        if not (module := module_of(name)):
            raise LabError("No module is pinned for it.")
        digest = store_blob((go_builds.ensure_module(module) / name).read_bytes())
        return Program(digest, module.version.removeprefix("v"), go_builds.origin_of(module))

    def _first(self, host: str, fetch: Callable[[], _Found] | None, build: Callable[[], _Found] | None) -> _Found:
        """A file that fails its checksum is no reason to try another source, so that error passes through."""
        reasons = []
        if fetch and Origin.PUBLISHERS in self.origins:
            reason = ""
            # Where packets are dropped, each further try would take as long to fail.
            if host not in self._unreachable:
                try:
                    return fetch()
                except ChecksumError:
                    raise
                except (OSError, LabError) as error:
                    reason = f"From {host}: {_last_line(error)}"
                    if _NO_CONNECTION.search(str(error)):
                        self._unreachable.add(host)
            reasons.append(f"{host} cannot be reached." if host in self._unreachable else reason)
        if build and Origin.GO in self.origins:
            try:
                return build()
            except LabError as error:
                reasons.append(f"With Go: {_last_line(error)}")
        raise UnavailableError(" ".join(reasons))


def _last_line(error: Exception) -> str:
    return str(error).strip().splitlines()[-1].strip()


def _beside_installed_host(engine: Program, installed: str) -> Path:
    """Pulumi looks for its language hosts beside itself. The module of the one for Python is not served."""

    def arrange(folder: Path) -> None:
        for host in Path(installed).resolve().parent.glob("pulumi-*python*"):
            shutil.copy(host, folder)
        shutil.copy(blob_path(engine.digest), folder / "pulumi")
        (folder / "pulumi").chmod(0o755)

    name = f"pulumi-{engine.version}-{short_digest(engine.digest, run(installed, 'version'))}"
    return built(name, "Giving the engine its host for Python", arrange) / "pulumi"
