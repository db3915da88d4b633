"""Models as aks-engine generated them."""

import json
import subprocess

import pytest

from kubewright.migration import migrate_file
from tests.support.lab import KUBEWRIGHT, LabDriver
from tests.support.models import ROOT

GENERATED = ROOT / "tests/models/generated"


@pytest.mark.parametrize(("name", "most_lines"), [("plain", 40), ("prod", 140)])
def test_it_migrates_to_about_what_its_owner_wrote_once_and_for_all(tmp_path, name, most_lines):
    first = migrate_file(GENERATED / f"{name}.json", None)
    (file := tmp_path / "m.json").write_text(json.dumps(first.model, indent=2))
    assert first.remaining == [] and len(file.read_text().splitlines()) < most_lines
    assert "the old cluster holds this DNS name" in "\n".join(map(str, first.changes))
    second = migrate_file(file, None)
    assert (second.model, second.changes) == (first.model, [])


def test_what_the_owner_chose_stays():
    properties = migrate_file(GENERATED / "prod.json", None).model["properties"]
    config = properties["orchestratorProfile"]["kubernetesConfig"]
    assert config["kubeletConfig"] == {"--max-pods": "50"}
    assert config["addons"][0]["config"] == {"balance-similar-node-groups": "true"}
    assert properties["agentPoolProfiles"][2]["customNodeTaints"] == ["batch=true:NoSchedule"]


def test_the_old_ca_is_dropped_unless_it_is_asked_for(tmp_path):
    data = json.loads((GENERATED / "plain.json").read_text())
    data["properties"]["certificateProfile"] = {"caCertificate": "old", "caPrivateKey": "old"}
    (file := tmp_path / "m.json").write_text(json.dumps(data))
    assert "certificateProfile" not in migrate_file(file, None).model["properties"]
    assert "certificateProfile" in migrate_file(file, None, keep_certificates=True).model["properties"]


@pytest.mark.engine
@pytest.mark.parametrize("name", [pytest.param("plain", marks=pytest.mark.long), "prod"])
def test_it_goes_through_init_the_offline_commands_and_the_lab_untouched(tmp_path, name):
    project = tmp_path / "project"
    subprocess.run([KUBEWRIGHT, "init", project, "--from", GENERATED / f"{name}.json"], check=True, capture_output=True)
    for words in (["check"], ["check", "apimodel.json"], ["explain", "--stack", "dev"], ["render", "--out", "../out"]):
        subprocess.run([KUBEWRIGHT, *words], cwd=project, check=True, capture_output=True)
    lab = LabDriver(tmp_path, project=project)
    lab.run("up", "--no-boot")
    assert lab.resources("/virtualMachineScaleSets")
