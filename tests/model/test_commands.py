"""`check`, `migrate` and `render`, on the models of field reports, of incidents and of aks-engine's own examples."""

import csv
import json
import re
import subprocess

import pytest

from kubewright.cli.subnets import parse_subnets
from kubewright.migration import migrate_file
from kubewright.model.load import ModelSource
from kubewright.model.problems import ModelError, dotted
from kubewright.review import review, stated_subnets
from tests.support.lab import KUBEWRIGHT
from tests.support.models import EXAMPLE, MORE_MODELS, ROOT, full, model

MODELS = ROOT / "tests/models"
with (MODELS / "reports/expected.tsv").open() as table:
    REPORTS = list(csv.DictReader(table, delimiter="\t"))


def kubewright(*words):
    return subprocess.run([KUBEWRIGHT, *map(str, words)], capture_output=True, text=True)


def problems_of(path, subnets):
    try:
        return review(
            ModelSource(path), "westeurope", read_vnet=stated_subnets(parse_subnets(subnets.split()))
        ).warnings
    except ModelError as refusal:
        return refusal.problems


@pytest.mark.parametrize("report", REPORTS, ids=lambda report: report["file"])
def test_a_field_report_gets_its_answer(report):
    problems = problems_of(MODELS / "reports" / report["file"], report["subnets"])
    errors = [problem for problem in problems if problem.severity == "error"]
    assert bool(errors) == (report["outcome"] == "refuse"), errors
    assert re.search(report["must_mention"], "\n".join(map(str, errors or problems)))


def test_check_gives_tools_the_path_line_value_and_fix(tmp_path):
    (tmp_path / "m.json").write_text(EXAMPLE.read_text().replace('"count": 3', '"count": 2'))
    result = kubewright("check", tmp_path / "m.json", "--json")
    (problem,) = json.loads(result.stdout)["problems"]
    assert result.returncode == 1
    assert [problem[key] for key in ("path", "line", "value", "fix")] == [full("M.count"), 11, "2", "Use 1, 3 or 5."]


def test_exit_statuses_are_0_for_success_1_for_a_refusal_and_2_for_wrong_usage(tmp_path):
    results = [kubewright("check", *words) for words in ([EXAMPLE], [tmp_path / "none"], [])]
    assert [result.returncode for result in results] == [0, 1, 2]
    assert "Cannot read" in results[1].stderr


def test_render_gives_the_same_bytes_and_overwrites_nothing(tmp_path):
    for name in "ab":
        assert kubewright("render", EXAMPLE, "--out", tmp_path / name).returncode == 0
    assert subprocess.run(["diff", "--recursive", tmp_path / "a", tmp_path / "b"]).returncode == 0
    assert (tmp_path / "a/masters/custom-data.yaml").read_text().startswith("#cloud-config")
    assert "not empty" in kubewright("render", EXAMPLE, "--out", tmp_path / "a").stderr


def test_migrate_lists_each_change_and_check_accepts_the_result(tmp_path):
    old = {
        "O.orchestratorVersion": None,
        "O.orchestratorRelease": "1.18",
        "K.containerRuntime": "docker",
        "K.loadBalancerSku": "Basic",
        "K.controllerManagerConfig": {"--pod-eviction-timeout": "5m", "--v": "2"},
        "M.distro": "aks-ubuntu-18.04",
        "A.storageProfile": "StorageAccount",
    }
    (tmp_path / "old.json").write_text(json.dumps(model(old)))
    result = kubewright("migrate", tmp_path / "old.json", "--kubernetes-version", "1.34.3")
    assert json.loads(result.stdout) == model({"K.controllerManagerConfig": {"--v": "2"}})
    assert all(full(path) in result.stderr for path in old)
    assert result.returncode == 0


@pytest.mark.parametrize("path", ["O.orchestratorVersion", "M.count", "K.networkPolicy"])
def test_migrate_hides_no_fault(tmp_path, path):
    (tmp_path / "m.json").write_text(json.dumps(model({path: {"M.count": 2}.get(path, "1.99.0")})))
    assert [dotted(problem.path) for problem in migrate_file(tmp_path / "m.json", None).remaining] == [full(path)]


def test_migrate_prints_nothing_rather_than_lose_a_misspelt_field():
    result = kubewright("migrate", MODELS / "reports/refuse-misspelt-required-key.json")
    assert (result.returncode, result.stdout) == (1, "")


def test_incident_ds_model_is_accepted_after_migrate():
    assert migrate_file(MODELS / "incidents/d-rotted-image.json", "1.34.3").remaining == []


def test_old_models_migrate_once_and_for_all(tmp_path):
    files = [*MODELS.glob("incidents/*.json"), *MODELS.glob("reports/warn-*.json"), *MORE_MODELS]
    assert len(files) > 5
    for file in files:
        if file.name == "agents-only.json":  # It has no masters, and aks-engine refuses it too.
            continue
        first = migrate_file(file, None)
        (tmp_path / "m.json").write_text(json.dumps(first.model))
        second = migrate_file(tmp_path / "m.json", None)
        assert (second.model, second.changes) == (first.model, []), file.name
