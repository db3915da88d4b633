"""A model that holds Outputs: known, secret and unknown ones."""

import asyncio
import json
from ipaddress import IPv4Network

import pulumi
import pytest
from pulumi.runtime import rpc

from components import AgentPool, Cluster, ClusterArgs
from components.inputs import unknown
from kubewright.model.inputs import PENDING, STAND_INS
from kubewright.model.problems import ModelError, dotted
from kubewright.model.reading.shapes import model_shape
from tests.components.mocks import EXAMPLE_SUBSCRIPTION, Azure
from tests.components.test_cluster import public_part
from tests.model.samples.core import ED25519, GROUP
from tests.support.leaks import decodings
from tests.support.models import full, model, pool

SUBNET = f"{GROUP}/Microsoft.Network/virtualNetworks/v/subnets/s"
PRINCIPAL = {"K.useManagedIdentity": False, "P.servicePrincipalProfile.clientId": EXAMPLE_SUBSCRIPTION}


def run(program, preview=False):
    asyncio.set_event_loop(asyncio.new_event_loop())
    azure = Azure('Status=404 Code="ResourceGroupNotFound"')
    azure.subscription = EXAMPLE_SUBSCRIPTION
    pulumi.runtime.set_mocks(azure, preview=preview)
    pulumi.runtime.test(lambda: setattr(azure, "cluster", program()))()
    return azure


def with_outputs(plain, late, preview=False):
    """`late` makes the changes that hold Outputs, which need a running program."""

    def program():
        data = model({"M.count": 1} | plain)
        for path, value in late().items():
            *steps, last = [
                int(s) if s.isdigit() else s for s in full(path).replace("[", ".").replace("]", "").split(".")
            ]
            holder = data
            for step in steps:
                holder = holder[step] if isinstance(step, int) else holder.setdefault(step, {})
            holder[last] = value
        return Cluster("c", api_model=data, location=pulumi.Output.from_input("westeurope"))

    return run(program, preview)


def everything(azure):
    return json.dumps([resource.inputs for resource in azure.sorted_resources()], default=str, sort_keys=True)


def test_known_outputs_build_exactly_what_plain_values_do():
    values = {
        "L.ssh.publicKeys[0].keyData": ED25519,
        "tags": {"team": "a"},
        "A.imageReference.id": f"{GROUP}/Microsoft.Compute/images/own",
    }
    late = with_outputs({}, lambda: {path: pulumi.Output.from_input(value) for path, value in values.items()})
    assert everything(late) == everything(with_outputs({}, lambda: values))
    assert "/images/own" in everything(late)


def test_a_secret_output_reaches_the_machines_and_stays_secret_without_has_secrets():
    image = f"{GROUP}/Microsoft.Compute/images/marker-image"
    azure = with_outputs(
        PRINCIPAL,
        lambda: {
            "P.servicePrincipalProfile.secret": pulumi.Output.secret("marker-secret"),
            "M.customFiles": [{"dest": "/etc/own", "content": pulumi.Output.secret("marker-file")}],
            "A.imageReference.id": pulumi.Output.secret(image),
            "tags": {"a": pulumi.Output.secret("marker-tag")},
            "A.customVMTags": pulumi.Output.from_input({"b": pulumi.Output.secret("marker-nested")}),
            "K.addons": [{"name": "metrics-server", "values": pulumi.Output.secret("a: marker-values")}],
            "M.subjectAltNames": [pulumi.Output.secret("marker-name.example.com")],
        },
    )
    whole = "".join(decodings(everything(azure)))
    public = "".join(decodings(json.dumps([public_part(resource.inputs) for resource in azure.resources])))
    for marker in (f"marker-{kind}" for kind in ("secret", "file", "image", "tag", "nested", "values", "name")):
        assert marker in whole and marker not in public, marker
    assert "Calling __str__" not in whole


@pytest.mark.parametrize(
    "path", ["M.count", "M.dnsPrefix", "A.name", "A.vmSize", "P.agentPoolProfiles", "K.serviceCidr"]
)
def test_an_output_in_a_field_that_the_plan_needs_is_refused_by_its_path(path):
    with pytest.raises(ModelError, match="cannot be an Output") as refusal:
        with_outputs({}, lambda: {path: pulumi.Output.from_input("3")})
    assert [dotted(problem.path) for problem in refusal.value.problems] == [full(path)]


@pytest.mark.parametrize("value", [object(), b"bytes", {"a"}, print])
def test_no_unknown_object_becomes_text(value):
    with pytest.raises(ModelError, match=r"customFiles\[0\].content: A model cannot hold an object"):
        with_outputs({}, lambda: {"M.customFiles": [{"dest": "/etc/own", "content": value}]})


@pytest.mark.parametrize("wrap", [str, pulumi.Output.from_input])
def test_an_output_that_the_program_itself_formatted_as_text_is_refused(wrap):
    with pytest.raises(ModelError, match=r"customFiles\[0\].content: An Output was formatted"):
        with_outputs({}, lambda: {"M.customFiles": [{"dest": "/etc/own", "content": wrap(f"key={unknown()}")}]})


def test_an_object_with_one_spelling_is_still_read():
    assert "10.8.0.10" in "".join(
        decodings(everything(with_outputs({}, lambda: {"K.serviceCidr": IPv4Network("10.8.0.0/16")})))
    )


UNKNOWNS = {
    "a subnet": ({}, lambda: {"M.vnetSubnetID": unknown(), "A.vnetSubnetID": unknown()}),
    "the masters' subnet": ({"A.vnetSubnetID": SUBNET}, lambda: {"M.vnetSubnetID": unknown()}),
    "keys and tags": (
        {},
        lambda: {"L.ssh.publicKeys[0].keyData": unknown(), "tags": unknown(), "A.customVMTags": {"a": unknown()}},
    ),
    "an identity": ({}, lambda: {"K.userAssignedID": unknown(), "K.etcdEncryptionKey": unknown()}),
    "an image": ({}, lambda: {"A.imageReference.id": unknown(), "M.diskEncryptionSetID": unknown()}),
    "a CA": ({}, lambda: {"P.certificateProfile": {"caCertificate": unknown(), "caPrivateKey": unknown()}}),
    "a principal": (
        PRINCIPAL,
        lambda: {"P.servicePrincipalProfile.secret": unknown(), "P.servicePrincipalProfile.objectId": unknown()},
    ),
    "a vault": (
        PRINCIPAL,
        lambda: {"P.servicePrincipalProfile.keyvaultSecretRef": {"vaultID": unknown(), "secretName": "a"}},
    ),
    "ranges": ({}, lambda: {"K.apiServerAuthorizedRanges": [unknown(), unknown()], "K.sshAuthorizedRanges": unknown()}),
    "add-ons": (
        {},
        lambda: {"K.addons": [{"name": "own", "data": unknown()}, {"name": "metrics-server", "values": unknown()}]},
    ),
    "a registry": ({}, lambda: {"K.privateAzureRegistryServer": unknown(), "K.privateAzureRegistryID": unknown()}),
}


@pytest.mark.parametrize("case", UNKNOWNS)
def test_a_first_preview_declares_the_cluster_and_shows_no_stand_in(case):
    azure = with_outputs(*UNKNOWNS[case], preview=True)
    assert len(azure.inputs("VirtualMachine")) == len(azure.inputs("VirtualMachineScaleSet")) == 1
    shown = json.dumps([public_part(resource.inputs) for resource in azure.resources], default=str)
    assert f"{PENDING}-" not in shown and "198.19." not in shown and "ffffffff-" not in shown


def test_an_update_never_deploys_a_stand_in():
    with pytest.raises(ModelError, match="keyData: This is not known"):
        with_outputs({}, lambda: {"L.ssh.publicKeys[0].keyData": unknown()})


def test_every_field_that_may_be_an_output_is_in_the_schema():
    def sections(shape, name=""):
        yield name, shape.fields
        for key, child in shape.fields.items():
            yield from sections(child.item or child, key)

    known = {
        (name, key) for name, fields in sections(model_shape()) for key, child in fields.items() if child.in_schema
    }
    assert {(name, key) for name, keys in STAND_INS.items() for key in keys} <= known


def test_a_pool_in_code_has_the_resources_of_one_in_the_model_and_its_own_options():
    profile, seen = pool("extra", count=4), []
    in_model = run(
        lambda: Cluster(
            "c", api_model=model({"P.agentPoolProfiles": [pool("general"), profile]}), location="westeurope"
        )
    )

    def program():
        options = pulumi.ResourceOptions(transformations=[lambda args: seen.append(args.type_)])
        own = AgentPool("extra", profile=profile, opts=options)
        cluster = Cluster(
            "c",
            ClusterArgs(
                api_model=model({"P.agentPoolProfiles": [pool("general")]}), location="westeurope", pools=[own]
            ),
        )
        assert cluster.pools["extra"] is own
        return cluster

    in_code = run(program)
    assert [each.name for each in in_code.sorted_resources()] == [each.name for each in in_model.sorted_resources()]
    assert everything(in_code) == everything(in_model)
    assert seen.count("azure-native:compute:VirtualMachineScaleSet") == 1


@pytest.mark.parametrize(
    ("profiles", "words"), [([{"vmSize": "big"}], "not the name of a VM size"), ([pool("a"), pool("a")], "given twice")]
)
def test_a_pool_in_code_is_checked_with_the_model(profiles, words):
    with pytest.raises(ModelError, match=words):
        run(
            lambda: Cluster(
                "c", api_model=model(), location="westeurope", pools=[AgentPool("a", profile=p) for p in profiles]
            )
        )


def test_options_reach_every_child_and_the_outputs_are_typed():
    protected = {}

    def program():
        def note(args):
            protected[args.type_, args.name] = args.resource

        cluster = Cluster(
            "c",
            ClusterArgs(api_model=model(), location="westeurope"),
            pulumi.ResourceOptions(protect=True, transformations=[note]),
        )
        values = pulumi.Output.all(
            cluster.vnet_id, cluster.resource_groups, cluster.pool_subnet_ids, cluster.load_balancers.public_id
        )
        values.apply(lambda got: protected.update(values=got))
        assert cluster.oidc_issuer_url is None
        return cluster

    azure = run(program)
    vnet, groups, subnets, balancer = protected.pop("values")
    assert (vnet, subnets, balancer) == ("/c-network", {"general": "/c-network-agents"}, "/c-api-public")
    assert set(groups) == {"state", "network", "nodes"}
    assert set(protected) == {(resource.typ, resource.name) for resource in azure.resources}
    assert all(resource._protect for resource in protected.values())


def test_an_application_depends_on_the_record_which_is_written_last(monkeypatch):
    import runpy

    from tests.support.models import ROOT

    folder, found = ROOT / "examples/programs/application", []
    monkeypatch.chdir(folder)

    def program():
        cluster = runpy.run_path(str(folder / "__main__.py"))["cluster"]
        pulumi.Output.from_input(cluster.kubeconfig.resources()).apply(found.extend)

    azure = run(program)
    assert "main-state-record" in [resource.pulumi_resource_name for resource in found]
    (provider,) = (resource for resource in azure.resources if resource.typ == "pulumi:providers:kubernetes")
    assert rpc.is_rpc_secret(provider.inputs["kubeconfig"]) and len(azure.inputs("Deployment")) == 1
