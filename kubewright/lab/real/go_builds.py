"""Builds a pinned module's programs with Go, from a module that requires nothing else."""

import json
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from ..commands import run
from ..errors import LabError
from ..supply.archives import tar_gz, tree
from ..supply.cache import built, short_digest
from .modules import Module


def ensure_module(module: Module) -> Path:
    """The folder that has each of the module's programs under its name, and each of its charts as NAME.tgz."""
    name = f"{next(iter(module.programs))}-{module.version}-{short_digest(module)}"
    what = f"Building {module.path} {module.version} with Go, which takes minutes"
    return built(name, what, lambda folder: build_module(module, folder))


def origin_of(module: Module) -> str:
    return f"built from the Go module {module.path}"


@dataclass(frozen=True)
class Workspace:
    """A main module that requires one pinned module, whose own files are in `source`."""

    go: tuple[str, ...]
    flags: tuple[str, ...]
    source: Path

    def build(self, package: str, program: Path) -> None:
        run(*self.go, "build", *self.flags, "-o", program, package)


@contextmanager
def workspace(module: Module, reported: str = "") -> Iterator[Workspace]:
    """Its programs report the module's version as theirs, unless `reported` names another."""
    if not shutil.which("go"):
        raise LabError("Go is not installed.")
    with TemporaryDirectory() as scratch:
        # Pulumi runs on the host, and all the others on machines.
        target = () if "pulumi" in module.programs else ("GOOS=linux", "GOARCH=amd64")
        # The compiler spends a fifth of its time collecting garbage, unless it may hold more.
        go = ("env", "CGO_ENABLED=0", "GOWORK=off", "GOGC=300", *target, "go", "-C", scratch)
        run(*go, "mod", "init", "lab")
        run(*go, "mod", "download", f"{module.path}@{module.version}")  # Without -json, a refusal reads plainly.
        source = json.loads(run(*go, "mod", "download", "-json", f"{module.path}@{module.version}"))
        replaced = json.loads(run(*go, "mod", "edit", "-json", source["GoMod"])).get("Replace") or ()
        edits = [
            *(f"-require={path}@{module.version}" for path in (module.path, *module.siblings)),
            *(f"-replace={path}={path}@{version}" for path, version in _kubernetes_libraries(module, replaced)),
        ]
        run(*go, "mod", "edit", *edits)
        flags = (
            "-mod=mod",
            "-trimpath",
            f"-gcflags=all={'' if module.is_optimised else '-N -l '}-dwarf=false",
            f"-ldflags=-s -w {' '.join(_stamps(module, reported or module.version))}",
        )
        yield Workspace(go, flags, Path(source["Dir"]))


def build_module(module: Module, folder: Path, reported: str = "") -> None:
    """Fills a folder with a module's programs and charts."""
    packages = {name: f"{module.path}/{package}".rstrip("/") for name, package in module.programs.items()}
    with workspace(module, reported) as space:
        run(*space.go, "list", "-mod=mod", "-deps", *packages.values())  # A refused dependency shows before compiling.
        for name, package in packages.items():
            space.build(package, folder / name)
    for name, path in module.charts.items():
        chart = space.source / path
        (folder / f"{name}.tgz").write_bytes(tar_gz(tree(chart, name)) if chart.is_dir() else chart.read_bytes())


def _kubernetes_libraries(module: Module, replaced: Iterable[Mapping[str, Any]]) -> Iterator[tuple[str, str]]:
    """The versions at which a module holds Kubernetes's libraries, which Go ignores in any module but the main one.

    Kubernetes itself has them in its own tree, which its module lacks. Each is published as v0.MINOR.PATCH.
    """
    for each in replaced:
        if (path := each["Old"]["Path"]).startswith("k8s.io/"):
            yield path, each["New"].get("Version") or f"v0.{module.version.partition('.')[2]}"


def _stamps(module: Module, version: str) -> Iterator[str]:
    major, minor, _ = version.removeprefix("v").split(".")
    for variable in module.stamps:
        yield f"-X {variable}={version}"
        if (package := variable.removesuffix(".gitVersion")) != variable:
            yield f"-X {package}.gitMajor={major} -X {package}.gitMinor={minor}"
