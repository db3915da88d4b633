"""Files as people save them."""

import json
import re

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from kubewright.model.load import ModelSource
from kubewright.model.problems import ModelError
from kubewright.review import review
from tests.support.models import errors_of, full, model, plan, pool

CHANGES = {
    "A.osDiskSizeGB": 64,
    "A.osDiskCachingType": "ReadOnly",
    "K.cloudProviderBackoff": False,
    "tags": {"Né": "a//b,}"},
}
CLEAN = json.dumps(model(CHANGES), indent=2, ensure_ascii=False)
AS_YAML = yaml.safe_dump(model(CHANGES), allow_unicode=True, sort_keys=False)


def with_keys(value, change):
    if isinstance(value, dict):
        return {change(key): item if key == "tags" else with_keys(item, change) for key, item in value.items()}
    return [with_keys(item, change) for item in value] if isinstance(value, list) else value


FORMS = {
    "byte-order mark": b"\xef\xbb\xbf" + CLEAN.encode(),
    "UTF-16": CLEAN.replace("\n", "\r\n").encode("utf-16"),
    "UTF-16 big-endian, no mark": CLEAN.encode("utf-16-be"),
    "tabs": json.dumps(model(CHANGES), indent="\t").encode(),
    "comments": ('// a "note"\n' + CLEAN.replace('"count": 3,', '"count": 3, /* or\n5 */ // odd')).encode(),
    "trailing commas": re.sub(r'([\d"}\]e])\n', r"\1,\n", CLEAN).encode(),
    "capital keys": json.dumps(with_keys(model(CHANGES), str.upper)).encode(),
    "enum case": CLEAN.replace("ReadOnly", "READONLY").replace("kubenet", "Kubenet").replace("vlabs", "VLabs").encode(),
    "quoted numbers": re.sub(r": (\d+|false)\b", r': "\1"', CLEAN).encode(),
    "blanks": json.dumps(
        model(CHANGES | {"M.vnetCidr": "", "M.vnetSubnetID": " ", "M.osDiskSizeGB": "", "P.aadProfile": ""})
    ).encode(),
    "a key twice, alike": CLEAN.replace('"count": 3,', '"count": 3, "Count": "3",').encode(),
    "YAML": AS_YAML.encode(),
    "YAML as UTF-16": ("# note\r\n---\r\n" + AS_YAML.replace("\n", "\r\n")).encode("utf-16"),
}


@pytest.fixture
def saved(tmp_path):
    def save(content):
        path = tmp_path / "model"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return ModelSource(path)

    return save


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_plan_of_the_clean_file(saved, form):
    assert review(saved(FORMS[form]), "westeurope").plan == plan(CHANGES)


def test_yaml_keeps_the_spelling_of_unquoted_text_and_follows_merges(saved):
    text = AS_YAML.replace(
        "  - name: general", "  - &base\n    name: general\n    customNodeLabels: {a: 1.10, b: no, c: 010}"
    )
    pools = review(
        saved(text.replace("  linuxProfile:", "  - {<<: *base, name: more}\n  linuxProfile:")), "x1"
    ).plan.pools
    assert [(p.name, *(p.machine.kubelet.labels[key] for key in "abc")) for p in pools] == [
        (name, "1.10", "no", "010") for name in ("general", "more")
    ]


def line_of(text, words):
    return text[: text.index(words)].count("\n") + 1


@pytest.mark.parametrize(
    ("text", "old", "new", "words"),
    [
        (CLEAN, '"count": 3,', '"count": 3, "COUNT": 5,', "also given on line"),
        (CLEAN, '"kubewright-dev"', '""kubewright-dev"', "not valid JSON"),
        (CLEAN, '"dnsPrefix"', '"dnsPrefx"', "Did you mean dnsPrefix?"),
        (
            AS_YAML,
            "orchestratorVersion: 1.34.3",
            "orchestratorRelease: 1.30",
            "1.30 is read as 1.3. Put the release in quotes",
        ),
        (AS_YAML, "    count: 3", "\tcount: 3", "not valid YAML"),
        (AS_YAML, "count: 3", "count: [3]", "must be a single value"),
    ],
)
def test_an_ambiguous_or_broken_file_gets_the_cause_and_the_line(saved, text, old, new, words):
    (problem,) = (problem for problem in errors_of(saved(text.replace(old, new))).values() if words in str(problem))
    assert problem.position.line == line_of(text, old)


def test_a_release_that_stack_config_made_a_number_is_not_guessed_at():
    problems = errors_of(ModelSource(overlay=model({"O.orchestratorVersion": None, "O.orchestratorRelease": 1.4})))
    assert "in quotes" in problems[full("O.orchestratorRelease")].fix
    assert plan({"O.orchestratorVersion": None, "O.orchestratorRelease": 1.35}).software.kubernetes == "1.35.10"


LAUGHS = "a0: &a0 [x, x]\n" + "".join(f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12))


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b" " * (4 * 2**20 + 1), "over 4 MiB"),
        ('{"a":' * 5000, "nests deeper"),
        ("a: " + "[" * 500, "nests deeper"),
        ("a: &a [*a]", "nests deeper"),
        (LAUGHS, "expands to over"),
        (b"", "is empty"),
        (b'{"a": "\xe9"}', "Save it as UTF-8"),
    ],
    ids=range(7),
)
def test_a_file_past_a_limit_is_refused(saved, content, words):
    assert words in str(errors_of(saved(content))[""])


def test_an_overlay_merges_pools_by_name_and_a_null_unsets(saved):
    base = saved(json.dumps(model({"P.agentPoolProfiles": [pool("a"), pool("b", osDiskSizeGB=64)]}), indent=1))
    overlay = {"Properties": {"agentPoolProfiles": [pool("c"), {"Name": "b", "count": 7, "osDiskSizeGB": None}]}}
    pools = review(ModelSource(base.file, overlay), "x1").plan.pools
    assert [(p.name, p.count, p.machine.os_disk_size_gb) for p in pools] == [
        ("a", 1, None),
        ("b", 7, None),
        ("c", 1, None),
    ]


def test_a_value_of_the_overlay_is_not_blamed_on_the_file(saved):
    base = saved(json.dumps(model({"P.agentPoolProfiles": [pool("a", -1), pool("b")]}), indent=1))
    problems = errors_of(ModelSource(base.file, {"properties": {"agentPoolProfiles": [{"name": "b", "count": -1}]}}))
    assert [bool(problems[f"properties.agentPoolProfiles[{index}].count"].position) for index in (0, 1)] == [
        True,
        False,
    ]


def paths(value, path=""):
    for key, item in value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ():
        yield f"{path}[{key}]" if isinstance(key, int) else f"{path}.{key}".lstrip(".")
        yield from paths(item, f"{path}[{key}]" if isinstance(key, int) else f"{path}.{key}".lstrip("."))


RICH = CHANGES | {
    "K.addons": [{"name": "tiller", "enabled": True}],
    "K.kubeletConfig": {"--v": "2"},
    "M.vnetCidr": "10.0.0.0/8",
    "M.subjectAltNames": ["a.test"],
    "P.mirrorProfile.registries": {"quay": "https://a.test"},
}
JUNK = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=8) | st.ip_addresses().map(str),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(["name", "count", "", "x"]), inner),
    max_leaves=4,
)


@pytest.mark.parametrize("path", list(paths(model(RICH))))
@settings(max_examples=15)
@given(value=JUNK)
def test_no_value_anywhere_gives_a_traceback(path, value):
    try:
        assert review(
            ModelSource(overlay=model({path: [value] if value is None else value}, model(RICH))), "x1"
        ).plan.masters.slots
    except ModelError as refusal:
        assert all(problem.cause and problem.fix for problem in refusal.problems)
