"""The components under Pulumi's mocks, for Azure's public cloud: nothing here is the lab's."""

import base64
import json

import pulumi
import pytest
from pulumi.runtime import rpc

from tests.components.mocks import SUBSCRIPTION, declare
from tests.support.leaks import decodings


def public_part(value):
    if isinstance(value, dict):
        return {} if rpc.is_rpc_secret(value) else {key: public_part(item) for key, item in value.items()}
    return [public_part(item) for item in value] if isinstance(value, list) else value


@pytest.fixture(scope="module")
def azure():
    return declare()


def test_the_defaults_are_azures_own(azure):
    assert "server: https://cluster.westeurope.cloudapp.azure.com\n" in azure.kubeconfig
    script = "".join(decodings(azure.inputs("VirtualMachineRunCommandByVirtualMachine")[0]["source"]["script"]))
    for expected in (
        "https://management.azure.com",
        ".blob.core.windows.net/etcd",
        "https://dl.k8s.io/",
        SUBSCRIPTION,
    ):
        assert expected in script
    image = {"publisher": "Canonical", "offer": "ubuntu-24_04-lts", "sku": "server", "version": "latest"}
    assert [vm["storageProfile"]["imageReference"] for vm in azure.inputs("VirtualMachine")] == [image] * 3


def test_no_key_or_token_is_outside_a_secret(azure):
    for resource in azure.resources:
        text = json.dumps(public_part(resource.inputs))
        assert "KEY " not in text and "s3cr3t" not in text, resource.name
    for vm in azure.inputs("VirtualMachine"):
        assert base64.b64decode(vm["osProfile"]["customData"]).startswith(b"#cloud-config")


def test_a_master_gets_its_own_keys_and_no_others(azure):
    (step,) = (r for r in azure.resources if r.custom and r.name == "cluster-master-converge-1")
    files = json.loads(rpc.unwrap_rpc_secret(step.inputs["protectedParameters"])[0]["value"])["files"]
    keys = {text.removeprefix("KEY cluster-pki-").rstrip(";") for path, text in files.items() if path.endswith(".key")}
    shared = {"ca", "sa", "apiserver-etcd-client", "apiserver-kubelet-client", "front-proxy-client"}
    assert keys == shared | {"apiserver-1", "etcd-server-1", "etcd-peer-1"}


def test_every_step_fails_the_update_when_it_fails(azure):
    steps = azure.inputs("VirtualMachineRunCommandByVirtualMachine")
    assert [(step["treatFailureAsDeploymentFailure"], step["asyncExecution"]) for step in steps] == [(False, False)] * 5


def test_only_the_api_is_open_and_only_masters_have_an_identity(azure):
    assert [rule["destinationPortRange"] for rule in azure.inputs("SecurityRule")] == ["6443"]
    assert all("identity" in vm for vm in azure.inputs("VirtualMachine"))
    assert ["identity" in scale_set for scale_set in azure.inputs("VirtualMachineScaleSet")] == [False]


def test_lists_that_the_cloud_controller_adds_to_are_left_unset(azure):
    for kind, key in (
        ("NetworkSecurityGroup", "securityRules"),
        ("RouteTable", "routes"),
        ("VirtualNetwork", "subnets"),
    ):
        assert [key in inputs for inputs in azure.inputs(kind)] == [False]


def test_two_clusters_share_no_name():
    names = [(resource.typ, resource.name) for resource in declare(["blue", "green"]).resources]
    assert len(set(names)) == len(names) > 190


def test_a_read_that_is_denied_is_not_taken_for_a_new_cluster():
    with pytest.raises(pulumi.RunError, match="Cannot tell what exists"):
        declare(read_failure='Status=403 Code="AuthorizationFailed" Message="over scope /x/404"')
