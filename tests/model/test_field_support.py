"""Every field is in the schema or in a support table, and no accepted one is ignored in silence."""

import json
from functools import cache
from pathlib import Path

import jsonschema
import pytest

from kubewright.lab.services.identity.certificates import ensure_certificates
from kubewright.model.aks_engine.field_support import addon_support
from kubewright.model.reading.shapes import model_shape
from kubewright.render.listing import rendered_files
from tests.components.mocks import declare
from tests.model.samples import addons, core, identity, windows
from tests.support.models import EXAMPLE, full, model, plan
from tools.write_reference import generated_files, json_schema

PARTS = (core, windows, addons, identity)
SAMPLES = {key: value for part in PARTS for key, value in part.SAMPLES.items()}
NEEDED = {key: value for part in PARTS for key, value in part.NEEDED.items()}
GATES = tuple(ending for part in PARTS for ending in part.GATES)
URLS = ("url", "downloadBaseURL", "storage", "resourceManagerEndpoint", "tokenAudience")


def leaves(shape, path=""):
    for key, child in shape.fields.items():
        here = f"{path}.{key}".lstrip(".")
        if here.endswith(GATES):
            continue
        if child.in_schema and child.kind == "object":
            yield from leaves(child, here)
        elif child.in_schema and child.kind == "list" and child.item.kind == "object":
            yield from leaves(child.item, f"{here}[0]")
        elif child.in_schema and len(child.choices) != 1:
            yield pytest.param(here, child, id=here.removeprefix("properties."))


def samples(path, shape, folder):
    name = path.rpartition(".")[2]
    for key in (next((key for key in SAMPLES if full(key) == path), None), ".".join(path.split(".")[-2:]), name):
        if key in SAMPLES:
            return [SAMPLES[key]]
    if name == "customCloudRootCertificates":
        return [ensure_certificates(folder)]
    if name in URLS or name.endswith("Config"):
        return ["https://other.test/x" if name in URLS else {"--v": "4"}]
    return shape.choices or {"boolean": [True, False], "number": [7], "text": ["other"]}[shape.kind]


@cache
def built(changes, resources):
    changes = json.loads(changes)
    return (
        repr([r.inputs for r in declare(changes=changes).sorted_resources()])
        if resources
        else rendered_files(plan(changes))
    )


@pytest.mark.engine  # For its time: a field that changes no file takes a declaration of the whole cluster.
@pytest.mark.parametrize(("path", "shape"), list(leaves(model_shape())))
def test_every_field_of_the_schema_changes_what_is_built(path, shape, tmp_path):
    # A key that ends in a dot is for every field of that section.
    base = next((needs for key, needs in NEEDED.items() if (key in path if key[-1] == "." else path.endswith(key))), {})
    if path.endswith((".url", "Chart.version")):
        base = base | {f"{path.rpartition('.')[0]}.sha256": "b" * 64}
    elif path.endswith("orchestratorRelease"):
        base = {"O.orchestratorVersion": None}
    base = {"M.count": 1} | base
    variants = [base | {path: value} for value in samples(path, shape, tmp_path)]
    assert any(
        built(json.dumps(changes), resources) != built(json.dumps(base), resources)
        for resources in (False, True)
        for changes in variants
        if plan(changes) != plan(base)
    )


def test_every_field_and_addon_of_aks_engine_has_an_outcome():
    paths = Path(__file__).with_name("aks_engine_fields.txt").read_text().splitlines()[1:]
    assert len(paths) > 600
    for path in paths:
        if path.startswith("addon:"):
            assert path.removeprefix("addon:") in addon_support()
            continue
        shape = model_shape()
        for step in (full("K.components") if path.startswith("component:") else path).split("."):
            if shape.support is None and shape.kind != "opaque":
                shape = {key.lower(): child for key, child in shape.fields.items()}[step.removesuffix("[]").lower()]
                shape = shape.item if step.endswith("[]") and shape.item else shape
        assert shape.in_schema or shape.support or shape.fields or ".addons" in path, path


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
