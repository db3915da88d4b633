"""Every field has a fate, and no accepted one is ignored in silence."""

import csv
import json

import jsonschema
import pytest

from kubewright.lab.services.certificates import ensure_certificates
from kubewright.model.fates import addon_fates
from kubewright.model.shapes import model_shape
from kubewright.render.listing import rendered_files
from tests.components.mocks import declare
from tests.support.models import EXAMPLE, SHARED, full, model, plan
from tools.write_reference import generated_files, json_schema

ED25519 = "ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIAABAgMEBQYHCAkKCwwNDg8QERITFBUWFxgZGhscHR4f"
# A value other than the default, by the field's last name, where its kind alone does not give one.
SAMPLES = {
    "location": "northeurope",
    "tags": {"a": "b"},
    "K.tags": "a=b",
    "orchestratorRelease": "1.35",
    "orchestratorVersion": "1.35.1",
    "clusterSubnet": "10.9.0.0/16",
    "serviceCidr": "10.8.0.0/16",
    "dnsServiceIP": "10.0.0.53",
    "apiServerAuthorizedRanges": ["198.51.100.0/24"],
    "gchighthreshold": 90,
    "etcdStorageLimitGB": 4,
    "M.count": 5,
    "platformFaultDomainCount": 3,
    "osDiskSizeGB": 64,
    "kubernetesImageBase": "images.test/k8s",
    "mcrKubernetesImageBase": "images.test/mcr",
    "cloudProviderVersion": "1.34.1",
    "version": "9.9.9",
    "sha256": "a" * 64,
    "bootstrapTimeoutSeconds": 99,
    "drainTimeoutSeconds": 99,
    "vmSize": "Standard_D8s_v5",
    "imageVersion": "1.2.3",
    "customVMTags": {"a": "b"},
    "sysctldConfig": {"vm.swappiness": "1"},
    "subjectAltNames": ["api.test"],
    "vnetCidr": "10.128.0.0/9",
    "masterSubnet": "10.7.0.0/24",
    "agentSubnet": "10.6.0.0/24",
    "firstConsecutiveStaticIP": "10.240.9.9",
    "customNodeLabels": {"a": "b"},
    "customNodeTaints": ["a:NoSchedule"],
    "availabilityZones": ["1", "2", "3"],
    "diskSizesGB": [10],
    "keyData": ED25519,
    "registries": {"docker.io": "https://a.test"},
    "instanceMetadataAddress": "192.0.2.1",
    "hostAddress": "192.0.2.1",
}
NEEDED = {
    "spotMaxPrice": {"A.scaleSetPriority": "Spot"},
    "storageProfile": {"A.vmSize": "Standard_D2ds_v5"},
    "dataDiskCachingType": {"A.diskSizesGB": [10]},
    "masterProfile.ultraSSDEnabled": {"M.availabilityZones": ["1", "2", "3"]},
}
URLS = ("url", "downloadBaseURL", "storage", "resourceManagerEndpoint", "tokenAudience")
# These only decide whether a model is accepted, or must agree with another field. They have tests of their own.
GATES = ("netSubnetID", "allowUnlistedVersion", "kubelet.version", "kubeadm.version", "kubectl.version")


def leaves(shape, path=""):
    for key, child in shape.fields.items():
        here = f"{path}.{key}".lstrip(".")
        if child.in_schema and child.kind == "object":
            yield from leaves(child, here)
        elif child.in_schema and child.kind == "list" and child.item.kind == "object":
            yield from leaves(child.item, f"{here}[0]")
        elif child.in_schema and len(child.choices) != 1 and not here.endswith(GATES):
            yield pytest.param(here, child, id=here.removeprefix("properties."))


def samples(path, shape, folder):
    name = path.rpartition(".")[2]
    for key in (next((key for key in SAMPLES if full(key) == path), None), name):
        if key in SAMPLES:
            return [SAMPLES[key]]
    if name == "customCloudRootCertificates":
        return [ensure_certificates(folder)]
    if name in URLS or name.endswith("Config"):
        return ["https://other.test/x" if name in URLS else {"--v": "4"}]
    return shape.choices or {"boolean": [True, False], "number": [7], "text": ["other"]}[shape.kind]


@pytest.fixture(scope="module")
def declared():
    return repr([resource.inputs for resource in declare().sorted_resources()])


@pytest.mark.parametrize(("path", "shape"), list(leaves(model_shape())))
def test_every_field_of_the_schema_changes_what_is_built(path, shape, declared, tmp_path):
    base = next((needed for ending, needed in NEEDED.items() if path.endswith(ending)), {})
    if path.endswith((".url", "Chart.version")):
        base = {f"{path.rpartition('.')[0]}.sha256": "b" * 64}
    elif path.endswith("orchestratorRelease"):
        base = {"O.orchestratorVersion": None}
    variants = [base | {path: value} for value in samples(path, shape, tmp_path)]
    if all(rendered_files(plan(changes)) == rendered_files(plan(base)) for changes in variants):
        before = repr([r.inputs for r in declare(changes=base).sorted_resources()]) if base else declared
        assert any(
            repr([r.inputs for r in declare(changes=changes).sorted_resources()]) != before for changes in variants
        )


def test_every_field_and_addon_of_aks_engine_has_a_fate():
    table = SHARED / "reference/api-model-fields.tsv"
    if not table.exists():
        pytest.skip("The list of aks-engine's fields is not beside the project.")
    with table.open() as file:
        paths = [row["path"] for row in csv.DictReader(file, delimiter="\t")]
    assert len(paths) > 600
    for path in paths:
        if path.startswith("addon:"):
            assert path.removeprefix("addon:") in addon_fates()
            continue
        shape = model_shape()
        for step in (full("K.components") if path.startswith("component:") else path).split("."):
            if shape.fate is None and shape.kind != "opaque":
                shape = shape.fields[step.removesuffix("[]")]
                shape = shape.item if step.endswith("[]") and shape.item else shape
        assert shape.in_schema or shape.fate or shape.fields or ".addons" in path, path


def test_the_reference_and_the_json_schema_are_current():
    for path, text in generated_files().items():
        assert path.read_text() == text, "Run tools/write_reference.py"


def test_the_json_schema_takes_the_example_and_old_fields_but_not_a_slip():
    schema = json_schema()
    jsonschema.validate(json.loads(EXAMPLE.read_text()), schema)
    jsonschema.validate(model({"K.containerRuntime": "docker", "$schema": "x"}), schema)
    for changes in ({"M.vmSze": "x"}, {"M.count": 2}, {"M.dnsPrefix": None}):
        with pytest.raises(jsonschema.ValidationError):
            jsonschema.validate(model(changes), schema)
