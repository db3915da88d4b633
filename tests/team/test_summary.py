"""`kubewright summary`. tests/engine/test_summary.py gives it the real engine's previews."""

import json

import pytest
from hypothesis import given, strategies
from markdown_it import MarkdownIt

from kubewright.cli.messages import CommandError
from kubewright.cli.summary.comment import summarise
from kubewright.cli.summary.preview_file import Preview, read_preview
from kubewright.plan.update.overview import OVERVIEW_TYPE, overview_of
from tests.support.models import plan, pool

MASTERS, STATE, PKI = (f"kubewright:index:{name}$" for name in ("Masters", "State", "Pki"))
VM = f"{MASTERS}azure-native:compute:VirtualMachine"


def step(op, kind, name, old=None, new=None, **more):
    states = {key: {"inputs": inputs} for key, inputs in (("oldState", old), ("newState", new)) if inputs}
    return {"op": op, "urn": f"urn:pulumi:prod::p::kubewright:index:Cluster${kind}::{name}", **states, **more}


def summary(*steps, diagnostics=()):
    return summarise(Preview.model_validate({"steps": steps, "diagnostics": diagnostics}))


def edit(before, after):
    return summary(step("update", OVERVIEW_TYPE, "roster", overview_of(plan(before)), overview_of(plan(after))))


def test_an_upgrade_rolls_every_pool_and_needs_each_twice():
    pools = {"P.agentPoolProfiles": [pool("a", 2), pool("b", 5, vmSize="Standard_D8s_v5")]}
    text = edit(pools | {"O.orchestratorVersion": "1.33.4"}, pools)
    assert "from `1.33.4` to `1.34.3`" in text and text.count("**rolls**") == 2
    assert "**7 nodes to drain**" in text and "**44 extra cores**" in text and "50 before it and 50 after" in text
    assert "Destructive" not in text


def test_a_count_is_no_roll():
    assert "draining 3" in (text := edit({"A.count": 5}, {})) and "rolls" not in text and "Quota" not in text
    assert "**6 extra cores**" in (text := edit({}, {"A.count": 5})) and "drain" not in text


def test_a_resized_master_needs_only_the_difference():
    assert "**6 extra cores**" in edit({}, {"M.vmSize": "Standard_D4s_v5"})
    assert "Quota" not in edit({"M.vmSize": "Standard_D4s_v5"}, {})


def test_an_autoscaled_pool_gives_a_range():
    limits = [{"name": "general", "config": {"min-nodes": "1", "max-nodes": "9"}}]
    scaled = {"K.addons": [{"name": "cluster-autoscaler", "pools": limits}]}
    text = edit(scaled, scaled | {"A.generation": 1})
    assert "**1 to 9 nodes to drain**" in text and "**Up to 18 extra cores**" in text


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ({}, {"P.backupProfile": {"restoreEpoch": 1, "restoreSnapshot": "latest"}}, "etcd is restored"),
        ({"P.guardProfile.deletionProtection": True}, {}, "protection is turned off"),
        ({}, {"P.agentPoolProfiles": None}, "The pool `general` is removed, with its 2 nodes"),
        ({}, {"M.dnsPrefix": "other"}, "The cluster `kubewright-dev` is deleted"),
    ],
)
def test_what_is_destructive_comes_first(before, after, expected):
    first = edit(before, after).split("### ")[1]
    assert first.startswith("Destructive") and expected in first


def test_a_replacement_in_three_steps_is_one_and_lost_data_is_on_top():
    inputs = {"vmName": "master-0"}
    text = summary(
        step("delete-replaced", VM, "m0", inputs),
        step("replace", VM, "m0", inputs, inputs, replaceReasons=["storageProfile"]),
        step("create-replacement", VM, "m0", inputs, inputs),
        step("update", VM, "m1", None, {"vmName": "master-1"}, diffReasons=["tags"]),
        step("delete", f"{MASTERS}azure-native:compute:Disk", "m2-etcd"),
        step("replace", f"{PKI}tls:index/locallySignedCert:LocallySignedCert", "admin"),
    )
    title, destructive, masters = text.partition("<details>")[0].split("### ")
    assert title.strip() == "## Preview of `prod`: 1 to update, 2 to replace, 1 to delete"
    assert "`m2-etcd` is deleted" in destructive and "admin" not in destructive
    assert "`master-0` is **replaced**, for `storageProfile`" in masters and "master-1" not in masters


def test_a_failed_preview_never_says_that_nothing_changes():
    text = summary(diagnostics=[{"severity": "error", "message": "<{%reset%}>The model is bad.\nSet it back.\n"}])
    assert text.startswith("## Preview: failed") and "- `The model is bad.`\n- `Set it back.`" in text


PIECES = [
    "`",
    "``",
    "\n",
    "\r",
    "\u2028",
    " ",
    "\\",
    "<img src=x>",
    "</details>",
    "[a](b)",
    "# a",
    "@b",
    "|",
    "**",
    "a",
]


@given(strategies.lists(strategies.sampled_from(PIECES), max_size=8).map(lambda pieces: "MARK".join(["", *pieces, ""])))
def test_other_peoples_text_is_only_ever_in_a_code_span(text):
    overview = {"cluster": text, "kubernetes": text, "masters": {"size": text, "count": 1}}
    overview["pools"] = {text: {"set": text, "size": text, "least": 1, "most": 1}}
    comment = summary(
        step("create", OVERVIEW_TYPE, text, None, overview) | {"urn": f"urn:pulumi:{text}::p::{OVERVIEW_TYPE}::{text}"},
        step("replace", VM, text, None, {"vmName": text}, replaceReasons=[text]),
        step("delete", f"{STATE}azure-native:storage:StorageAccount", text),
        diagnostics=[{"severity": severity, "message": text} for severity in ("warning", "error")],
    )
    tokens = [part for token in MarkdownIt("commonmark").parse(comment) for part in token.children or [token]]
    assert {token.type for token in tokens if "MARK" in token.content} == {"code_inline"}
    assert not {"image", "link_open", "html_inline"} & {token.type for token in tokens}


def test_a_huge_preview_fits_a_comment():
    long = [f"{number}{'x' * 900}" for number in range(500)]
    steps = [step("delete", kind, name, {"vmName": name}) for name in long for kind in (VM, f"{MASTERS}a:b:Disk")]
    diagnostics = [{"severity": severity, "message": "\n".join(long)} for severity in ("warning", "error")]
    assert len(text := summary(*steps, diagnostics=diagnostics)) < 65_000 and " more." in text


@pytest.mark.parametrize(
    "content", ["", "Previewing update", "[]", '{"apiVersion": "vlabs"}', '{"steps": [{"op": 1}]}']
)
def test_a_file_that_is_no_preview_is_refused(tmp_path, content):
    (tmp_path / "p.json").write_text(content)
    with pytest.raises(CommandError, match="pulumi preview --json"):
        read_preview(tmp_path / "p.json")


def test_powershells_encoding_is_read(tmp_path):
    (tmp_path / "p.json").write_text(json.dumps({"steps": [step("same", VM, "a")]}), encoding="utf-16")
    assert summarise(read_preview(tmp_path / "p.json")) == "## Preview of `prod`: no changes"
