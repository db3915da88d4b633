"""Whatever the last release defined still imports by its name, and takes the same arguments."""

import inspect
import re
import subprocess
import sys
from dataclasses import fields, is_dataclass
from importlib import import_module
from itertools import groupby
from pathlib import Path

import pytest

from kubewright.former_names import MEMBERS, MODULES
from tests.support.models import ROOT, plan

LINES = [line.split() for line in Path(__file__).with_name("released_names.txt").read_text().splitlines()]
RELEASED = {module: [line[1:] for line in lines] for module, lines in groupby(LINES, lambda line: line[0])}
RELEASED |= {f"kubewright.{module}": names for module, names in RELEASED.items() if module.startswith("components")}


def has_member(owner, name):
    declared = {key for base in getattr(owner, "__mro__", ()) for key in vars(base).get("__annotations__", ())}
    return hasattr(owner, name) or name in declared or (is_dataclass(owner) and name in [f.name for f in fields(owner)])


@pytest.mark.parametrize("module", RELEASED)
def test_every_name_of_the_release_is_there_with_its_parameters(module):
    for path, *parameters in RELEASED[module]:
        owner, (*owners, name) = import_module(module), path.split(".")
        for step in owners:
            owner = getattr(owner, step)
        assert has_member(owner, name), path
        member = getattr(owner, name, None)
        assert not inspect.ismodule(member), f"A submodule hides {path}."
        if parameters and callable(member):
            table = MEMBERS.get(member.__module__.removeprefix("kubewright."), {})
            renamed = table.get(member.__qualname__.removesuffix(".__init__"), {})
            now = [each for each in inspect.signature(member).parameters.values() if each.name != "self"]
            wanted = [renamed.get(each, each) for each in parameters]
            kept = [each for each in now if each.name in wanted]
            if not any(each.startswith("_") for each in parameters):
                positional = wanted[: wanted.index("*")] if "*" in wanted else wanted
                assert [each.name for each in now if each.kind != each.KEYWORD_ONLY][: len(positional)] == positional, (
                    path
                )
                assert {each.name for each in kept} == set(wanted) - {"*"}, path
                added = [each for each in now if each not in kept and "VAR" not in each.kind.name]
                assert all(each.default is not each.empty for each in added), path


def test_a_former_path_gives_the_same_objects_and_former_keywords_and_attributes_work():
    from kubewright.components.step import Seat
    from kubewright.plan.machines import MachinePlanner
    from kubewright.plan.machines.planner import MachinePlanner as Today

    assert MachinePlanner is Today
    assert import_module("kubewright.plan.overlays") is import_module("kubewright.plan.network.mtu")
    seat = Seat(vm="a", name="b", attempt=0, term=3)
    assert (seat.term, seat.move) == (3, 3)
    assert str(plan().located("10.0.0.9", ["10.0.0.1"] * 3).addresses.internal_api) == "10.0.0.9"
    with pytest.raises(ImportError):
        from kubewright.plan.machines import nothing  # noqa: F401


def test_a_former_path_can_be_the_first_import_of_a_program():
    program = "from kubewright.plan.identity import *; plan_identity; from kubewright.model import fates; fates.Fate"
    subprocess.run([sys.executable, "-c", program], check=True)


def test_the_project_itself_imports_no_former_module():
    gone = [key for key in MODULES if not (ROOT / "kubewright" / key.replace(".", "/") / "__init__.py").exists()]
    pattern = re.compile(rf"(from|import) (kubewright\.)?({'|'.join(map(re.escape, gone))})\s")
    folders = ("components", "kubewright", "tools", "benchmarks", "tests", "examples")
    sources = [path for folder in folders for path in (ROOT / folder).rglob("*.py") if path != Path(__file__)]
    assert [path for path in sources if pattern.search(path.read_text())] == []


def test_no_source_folder_outside_components_is_crowded():
    folders = [path for top in ("kubewright", "scripts") for path in (ROOT / top).rglob("*") if path.is_dir()]
    counts = {
        path: sum(len(list(path.glob(f"[!_]*.{kind}"))) for kind in ("py", "sh", "ps1", "j2")) for path in folders
    }
    assert [path for path, count in counts.items() if count > 15] == []
