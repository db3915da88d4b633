"""Runs Kubernetes's conformance tests on the lab's internet, as the cluster's administrator."""

import json
import os
import subprocess

import yaml

from kubewright.lab.folder import LabFolder
from kubewright.lab.seal import Seal
from kubewright.lab.supply.programs import ensure_kubernetes


def expected_count(programs, *, serial):
    """How many tests Kubernetes's own list has."""
    listed = yaml.safe_load((programs / "conformance.yaml").read_text())
    return sum(("[Serial]" in test["codename"]) == serial for test in listed)


def run_suite(lab, programs, *, serial):
    """Returns the names of the tests that passed, and by name the message of each other one that ran."""
    outputs, folder = lab.outputs(), lab.folder.parent / ("serial" if serial else "parallel")
    folder.mkdir()
    (folder / "kubeconfig").write_text(outputs["kubeconfig"])
    # Most tests wait for the cluster most of the time.
    processes = 1 if serial else 4 * os.cpu_count()
    command = [
        *("env", f"--chdir={folder}"),  # Ginkgo panics in the root folder, where the seal's commands start.
        *(programs / "ginkgo", f"--procs={processes}", "--seed=1", "--timeout=2h", "--no-color", "--silence-skips"),
        f"--label-filter=Conformance && {'' if serial else '!'}Serial",
        *("--json-report=report.json", f"--output-dir={folder}", programs / "e2e.test", "--"),
        *("--provider=skeleton", f"--kubeconfig={folder / 'kubeconfig'}", "--disable-log-dump"),
    ]
    environment = {
        "PATH": f"{ensure_kubernetes(outputs['kubernetesVersion'])}:{os.environ['PATH']}",
        "HOME": str(folder),
    }
    with (folder / "log").open("w") as log:
        sealed = Seal(LabFolder(lab.folder)).inside(command)
        subprocess.run(sealed, env=environment, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
    assert (folder / "report.json").exists(), (folder / "log").read_text()[-4000:]
    (report,) = json.loads((folder / "report.json").read_text())
    ran = [spec for spec in report["SpecReports"] if spec["State"] not in ("skipped", "pending")]
    passed = [_name(spec) for spec in ran if spec["State"] == "passed" and spec["LeafNodeType"] == "It"]
    return passed, {_name(spec): spec["Failure"]["Message"] for spec in ran if spec["State"] != "passed"}


def _name(spec):
    return " ".join([*(spec["ContainerHierarchyTexts"] or ()), spec["LeafNodeText"] or spec["LeafNodeType"]])
