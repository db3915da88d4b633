"""One master that meets every fault of the table, with a marker in each secret of its model. The tests run in order."""

import json
import re
import tarfile
from itertools import count

import pytest

from tests.support import identities
from tests.support.cluster import assert_all_usable, condition
from tests.support.faults import AGENT, CASES, MASTER
from tests.support.lab import eventually
from tests.support.leaks import assert_no_leak
from tests.support.models import NO_ADDONS
from tests.support.troubleshooting import report_in, write_page

pytestmark = [pytest.mark.booted, pytest.mark.long, pytest.mark.figures]

MARKERS = {name: f"Marker-{name}-7f3a9c" for name in ("principal", "argument", "script", "file", "realm", "manifest")}
SECRET = {"apiVersion": "v1", "kind": "Secret", "metadata": {"name": "own"}, "stringData": {"a": MARKERS["manifest"]}}
FIRST_SCRIPT = {"name": "first", "content": f": {MARKERS['script']}", "extensionParameters": MARKERS["argument"]}
BASE = identities.PRINCIPAL | {
    "M.count": 1,
    "A.count": 0,
    "P.servicePrincipalProfile.secret": MARKERS["principal"],
    "P.extensionProfiles": [FIRST_SCRIPT],
    "M.preProvisionExtension": {"name": "first"},
    "M.customFiles": [{"dest": "/etc/own", "content": MARKERS["file"]}],
    "L.customSearchDomain": {"name": "corp.test", "realmUser": "joiner", "realmPassword": MARKERS["realm"]},
    "K.addons": [{"name": "own", "data": json.dumps(SECRET)}, *NO_ADDONS],
}
# Each case has another deadline, which makes it an edit that runs every step.
EDITS = count(1)
AMPLE_SECONDS, SHORT_SECONDS = 900, 30


@pytest.fixture(scope="module")
def lab(new_booted_lab):
    lab = new_booted_lab(BASE)
    lab.reports = {}
    try:
        lab.up()
        yield lab
    finally:
        lab.destroy()


def edit(lab, changes, seconds):
    scripts = {"P.extensionProfiles": [FIRST_SCRIPT, *changes.get("P.extensionProfiles", ())]}
    lab.changes = BASE | changes | scripts | {"K.bootstrapTimeoutSeconds": seconds}
    lab.write_model()


@pytest.mark.parametrize("case", CASES, ids=lambda case: re.sub(r"\W+", "-", case.title))
def test_a_fault_heals_or_is_named_and_a_rerun_succeeds(lab, case, figure):
    seconds = SHORT_SECONDS if case.is_late else AMPLE_SECONDS + next(EDITS)
    edit(lab, case.model, seconds)
    since, events = len(lab.journal()), len(lab.events())
    if case.before not in ("", "reboot"):
        lab.shell(MASTER, case.before)
    if case.fault and not case.at:
        lab.run("fault", *case.fault.split())
    if case.before == "reboot":
        lab.run("fault", "reboot", MASTER)
    strike = {case.at: lambda node: lab.run("fault", *case.fault.format(node=node).split())} if case.at else {}
    try:
        result = lab.up_watching(strike, ok=not case.cause)
        if case.code:
            step = lab.journal(since)[-1]
            check_report(lab, case, report_in(result.text))
            assert f"exit code {case.code}\n" in report_in(lab.rerun("--refresh", ok=False).text)
        elif case.cause:
            assert re.search(f"{case.node}.*{case.cause}", result.text.partition("Diagnostics:")[2])
        elif not case.at:
            assert [event for event in lab.events()[events:] if event["text"].endswith("strikes")]
    finally:
        lab.run("fault", "lift")
    if case.code and not case.is_late and case.node == MASTER:
        figure(f"Failure: {case.title}", 30, step["end"] - step["start"])
    if case.cause:
        edit(lab, {"A.count": case.model.get("A.count", 0)}, AMPLE_SECONDS + next(EDITS) if case.is_late else seconds)
        lab.up()
    nodes = assert_all_usable(lab)
    assert not [name for name, node in nodes.items() if node["spec"].get("unschedulable")]


def check_report(lab, case, report):
    lab.reports[case.title] = report
    assert re.search(rf"failed on {case.node}\S* with exit code {case.code}\nStep: .+\nCause: ", report), report
    assert case.cause in report.rpartition("Cause: ")[2].partition("\nNext: ")[0], report
    assert "\nLog (" in report and len(report.encode()) < 4096
    assert ("Time ran out" in report or "still ran" in report) == case.is_late
    if case.node == AGENT:
        assert condition(lab.get("node", lab.agents()[0]), "Ready") != "True"
    elif report.startswith("converge") and case.code != 34:
        assert eventually(lambda: lab.get("node", MASTER), 60)["spec"]["unschedulable"]
        assert "slip" not in lab.shell(MASTER, "cat /etc/containerd/config.toml")


def test_status_and_logs_tell_of_a_failure_without_the_api_server(lab, tmp_path):
    edit(
        lab,
        lab.changes | {"P.extensionProfiles": [], "K.apiServerConfig": {"--tls-min-version": "slip"}},
        AMPLE_SECONDS,
    )
    lab.reports["A flag that the API server rejects"] = report_in(lab.up(ok=False).text)
    lab.run("kubectl", "--request-timeout=3s", "get", "nodes", ok=False)
    lab.reports["status"] = status = lab.run("status", ok=False).stdout
    assert re.search(
        rf"{MASTER} +\| converge failed, \d+ min ago: Starting the API server +\| healthy +\| healthy", status
    )
    assert re.search(r"Fault: .*exit code 30: kube-apiserver exits as soon as it starts: .*slip", status)

    lab.shell(MASTER, f"echo 'a password={MARKERS['realm']} and more' >>/var/log/kubewright/converge.log")
    lab.run("logs", "--out", tmp_path / "logs.tar.gz")
    lab.shell(MASTER, "sed --in-place '$d' /var/log/kubewright/converge.log")
    with tarfile.open(tmp_path / "logs.tar.gz") as archive:
        lab.bundle = {entry.name: archive.extractfile(entry).read().decode() for entry in archive}
    assert "slip" in lab.bundle[f"{MASTER}/pod-kube-apiserver.log"]
    assert "a password=[secret] and more" in lab.bundle[f"{MASTER}/converge.log"]
    assert "Joining the cluster" in lab.bundle[f"{lab.agents()[0]}/join.log"]

    lab.up({"K.apiServerConfig": None})
    eventually(lambda: lab.run("status"), 30)


def test_every_marker_reached_the_machine_and_none_is_anywhere_else(lab):
    held = lab.shell(
        MASTER, "cat /etc/own /etc/kubernetes/azure.json /etc/kubewright/realm.json /var/lib/kubewright/hooks/*/*"
    )
    assert all(MARKERS[name] in held for name in ("file", "principal", "realm", "script"))
    lab.get("secret", "own", "--namespace", "kube-system")
    assert_no_leak(lab, MARKERS.values(), *lab.bundle.values(), *lab.reports.values())


def test_the_troubleshooting_page_has_every_report(lab, request):
    write_page(lab.reports, request.config.getoption("--update-golden"))
