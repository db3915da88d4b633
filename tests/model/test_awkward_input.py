"""Input that is wrong, or only odd, gets the right answer and leaks nothing."""

import json

import pytest

from kubewright.cli.init.new_project import new_project
from kubewright.cli.stack_config import any_stack_config
from kubewright.model.load import ModelSource, read_data
from kubewright.model.problems import ModelError, Problems
from kubewright.review import review
from tests.support.models import full, model, plan, warnings

FLAGS = "K.kubeletConfig"


def refusal(changes):
    with pytest.raises(ModelError) as refused:
        plan(changes)
    return str(refused.value)


@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ({"--eviction-hard": "memory.available>1Gi"}, "does not know"),
        ({"--eviction-hard": "memory.available<150%"}, "refuse the value"),
        (
            {"--eviction-soft": "nodefs.available<15%", "--eviction-soft-grace-period": "memory.available=1m"},
            "no grace",
        ),
        ({"--kube-reserved": "cpus=1"}, "does not know"),
        ({"--system-reserved": "memory=1GB"}, "refuse the value"),
        ({"--kube-reserved": "cpu=1500m", "--system-reserved": "cpu=1"}, "2.5 cores of 2"),
        ({"--topology-manager-policy": "strict"}, "not one of the choices"),
        ({"--memory-manager-policy": "Static"}, "needs reserved memory"),
        ({"--enforce-node-allocatable": "pods,system-reserved"}, "needs its cgroup"),
        ({"--image-gc-high-threshold": "70"}, "must be below"),
    ],
)
def test_flags_with_which_the_kubelet_would_not_start_are_refused(flags, words):
    assert words in refusal({FLAGS: flags})


def test_flags_that_agree_are_passed_on_even_when_the_cluster_and_the_pool_each_give_one():
    reserved = {"--kube-reserved": "cpu=100m,memory=1Gi", "--eviction-hard": "memory.available<7.5%,pid.available<1e3"}
    built = plan({FLAGS: reserved, "A.kubernetesConfig.kubeletConfig": {"--cpu-manager-policy": "static"}})
    assert built.pools[0].machine.kubelet.flags["cpu-manager-policy"] == "static"


@pytest.mark.parametrize(
    ("path", "value", "words"),
    [
        ("location", "westeruope", "Did you mean westeurope"),
        ("A.vmSize", "Standard_D3s_v55", "does not look like"),
        ("A.vmSize", "Standard_D2s_v3", "new subscription"),
        ("A.availabilityZones", ["7"], "zone 7"),
    ],
)
def test_what_only_azure_can_judge_draws_a_warning_offline(path, value, words):
    assert words in str(warnings({path: value})[full(path)])


@pytest.mark.parametrize("region", ["westus4", "newzealandnorth"])
def test_a_region_that_is_only_new_draws_none(region):
    assert "location" not in warnings({"location": region})


def test_a_password_before_a_host_is_not_printed_and_nor_is_half_a_character():
    assert "s3cr3t" not in refusal({"P.proxyProfile.httpProxy": "u:s3cr3t@p.example:3128"})
    assert "half of a character" in refusal({"M.sysctldConfig": {"kernel.core_pattern": "x\ud83d"}})
    assert "100 tags" in refusal({"K.tags": ",".join(f"t{n}=a" for n in range(100))})


@pytest.mark.parametrize(
    "changes",
    [
        {"K.addons": [{"name": "aci-connector", "enabled": False, "config": {"clientKey": "s3cr3t"}}]},
        {"A.customFiles": [{"dest": "/etc/a.json", "content": '{"auths": {"r.example": {"auth": "s3cr3t"}}}'}]},
    ],
)
def test_init_copies_no_secret(tmp_path, changes):
    (file := tmp_path / "old.json").write_text(json.dumps(model(changes)))
    assert "s3cr3t" not in "".join(new_project(tmp_path / "new", file, None, None).files.values())


def test_a_trailing_separator_and_an_override_in_another_case_are_read_as_meant(tmp_path):
    text = "properties:\n  masterProfile: &a {vmSize: A}\n  agentPoolProfiles: [{<<: *a, VMSize: B}]\n---\n"
    (file := tmp_path / "m.yaml").write_text(text)
    data = read_data(ModelSource(file), problems := Problems())
    assert (data["properties"]["agentPoolProfiles"], list(problems)) == ([{"vmSize": "B"}], [])
    file.write_text(f"{text}a: b\n")
    with pytest.raises(ModelError, match="second YAML document"):
        review(ModelSource(file), "westeurope")


def test_a_stacks_file_is_read_as_pulumi_reads_it(tmp_path, capsys):
    (tmp_path / "Pulumi.yaml").write_text("name: a\n")
    (tmp_path / "Pulumi.dev.yaml").write_text("config:\n  apiModel: {a: yes, b: 12:30, c: 0042, d: true, e: 7}\n")
    read = any_stack_config(tmp_path, "dev")["kubewright:apiModel"]
    assert read == {"a": "yes", "b": "12:30", "c": 34, "d": True, "e": 7}
    assert capsys.readouterr().err.endswith("Pulumi.dev.yaml:2: Pulumi reads 0042 as 34. Put it in quotes.\n")
