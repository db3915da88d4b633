"""The manual's links lead somewhere, and its commands exist and run."""

import os
import re
import shutil
import subprocess

import pytest
from typer.main import get_command

from kubewright.cli.main import app
from tests.support import identities
from tests.support.lab import KUBEWRIGHT, LabDriver
from tests.support.manual import PAGES, commands_of
from tests.support.models import EXAMPLE, ROOT

# By their first words: what a lab without machines cannot run, and why or where it is run instead.
ELSEWHERE = {
    "make ": "CI's own command, and the steps of tests/booted/test_example_cluster.py",
    ". .venv": "It only sets PATH",
    "kubewright lab kubectl": "tests/booted/test_example_cluster.py",
    "kubewright lab fault": "tests/booted/test_faults.py",
    "kubewright lab charts": "tests/booted/test_helm.py",
    "kubewright lab setup": "`make setup`",
    "kubewright lab up --real": "tests/real/",
    "kubewright lab parts": "tests/real/",
    "kubewright lab forward": "tests/real/test_services.py",
    "kubewright doctor": "It asks Azure. tests/engine/test_subscription.py runs the lab's",
    "kubewright status": "tests/booted/test_faults.py",
    "kubewright logs": "tests/booted/test_faults.py",
    "kubewright snapshot": "tests/booted/test_operator_commands.py",
    "kubewright inherit": "tests/engine/test_inherit.py",
    "kubewright kubeconfig": "tests/booted/test_operator_commands.py",
    "kubectl ": "tests/booted/test_example_cluster.py",
    "tools/check-subscription.sh": "tests/booted/test_subscription_checks.py",
    "pip install": "tests/engine/test_package.py",
    "az ": "It needs Azure",
    "kubewright check apimodel.json --skus": "tests/plan/test_offers.py",
    "pulumi stack init": "A lab has one stack",
    "pulumi config cp": "A lab has one stack",
}


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists() and (not anchor or anchor in anchors(target)), (path, anchor)


def test_the_readme_lists_every_page():
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in PAGES[0].read_text()] == []


def test_every_file_of_the_project_that_is_named_exists():
    pattern = r"`((?:kubewright|components|tests|tools|scripts)/[\w./-]*)`"
    named = {name for page in PAGES for name in re.findall(pattern, page.read_text())}
    assert (
        len(named) > 20
        and [name for name in named if not any((top / name).exists() for top in (ROOT, ROOT / "tests"))] == []
    )


def test_the_readmes_picture_and_refusal_are_what_its_model_gives(tmp_path):
    text = PAGES[0].read_text()
    model = re.search(r"```yaml\n(.*?)```", text, re.DOTALL)[1]
    (file := tmp_path / "apimodel.yaml").write_text(model)
    subprocess.run([KUBEWRIGHT, "explain", file, "--picture", tmp_path / "a.svg"], check=True, capture_output=True)
    assert (tmp_path / "a.svg").read_text() == (ROOT / "docs/cluster.svg").read_text()
    file.write_text(model.replace("count: 2", "count: 400").replace("shop,", "shop, vnetCidr: 10.240.0.0/20,"))
    said = subprocess.run([KUBEWRIGHT, "check", file.name], cwd=tmp_path, capture_output=True, text=True).stderr
    assert " ".join(re.search(r"```text\n(.*?)```", text, re.DOTALL)[1].split()) in " ".join(said.split())


def test_every_command_and_flag_that_is_named_exists():
    spans = [span for page in PAGES for span in (*re.findall("`([^`\n]+)`", page.read_text()), *commands_of(page))]
    named = [found[1].split() for span in spans if (found := re.match(r"kubewright ([a-z][^|>]*)", span))]
    assert len(named) > 20
    for words in named:
        command = get_command(app)
        while words and words[0] != "--help" and hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        if not command.context_settings.get("ignore_unknown_options"):
            flags = {flag for parameter in command.params for flag in parameter.opts}
            assert set(re.findall(r"--[a-z-]+", " ".join(words))) <= flags | {"--help"}, words


@pytest.mark.engine
@pytest.mark.long
def test_the_commands_run(tmp_path):
    """In one shell for each page, where `pulumi` is the lab's."""
    lab = LabDriver(tmp_path, changes=identities.AAD | {"M.count": 1, "K.publishServiceAccountIssuer": True})
    lab.up()
    environment = lab.environment | {"PATH": f"{KUBEWRIGHT.parent}:{os.environ['PATH']}"}
    prelude = f'pulumi() {{ KUBEWRIGHT_LAB="{lab.folder}" kubewright lab pulumi "$@"; }}\nunset KUBEWRIGHT_LAB\n'
    ran = 0
    for page in PAGES:
        lines = [line for line in commands_of(page) if not line.startswith(tuple(ELSEWHERE))]
        # Without what is optional. Where a user is asked, the answer is given.
        text = re.sub(r" \[--[^]]*\]| --kubeadm \S+", "", "\n".join(lines)).replace("pulumi up", "pulumi up --yes")
        folder = tmp_path / page.name
        folder.mkdir()
        for name in ("model.json", "kubernetes.json", "apimodel.json"):
            shutil.copy(EXAMPLE, folder / name)
        shutil.copy(ROOT / "apimodel.yaml", folder)
        (folder / "examples").symlink_to(EXAMPLE.parent)
        config = (lab.folder / "project/Pulumi.lab.yaml").read_bytes()
        command = ["bash", "-euo", "pipefail", "-c", prelude + text]
        result = subprocess.run(command, cwd=folder, env=environment, input="Typed-1n", capture_output=True, text=True)
        assert result.returncode == 0, f"{page.name}:\n{text}\n{result.stderr[-2000:]}"
        (lab.folder / "project/Pulumi.lab.yaml").write_bytes(config)
        ran += len(lines)
    assert ran > 10
