"""An upgrade whose `pulumi up` is killed at several points."""

import os
import signal
import subprocess
from contextlib import suppress

import pytest

from kubewright.lab.cloud import CLIENT_ADDRESS
from kubewright.lab.processes import family
from tests.support.cluster import assert_all_usable, voting_members, write_marker
from tests.support.lab import eventually
from tests.support.models import NO_ADDONS, ROOT

pytestmark = [pytest.mark.booted, pytest.mark.long]

POINTS = (
    "-0  converge: Starting the API server",
    "-1  converge: Starting etcd",
    "admit-0: Installing kube-proxy",
    "  Booting",
    "retire-0: Draining",
)


def test_an_upgrade_that_is_killed_again_and_again_ends_in_a_healthy_cluster(new_booted_lab):
    lab = new_booted_lab(
        {"O.orchestratorVersion": "1.33.4", "A.count": 1, "K.addons": NO_ADDONS, "K.bootstrapTimeoutSeconds": 240}
    )
    try:
        # Agents would be shut out if they called the public address.
        lab.up({"K.apiServerAuthorizedRanges": [CLIENT_ADDRESS]})
        write_marker(lab, "from-the-start")
        members = voting_members(lab, lab.masters()[0])
        lab.write_model({"O.orchestratorVersion": "1.34.3"})
        for point in POINTS:
            kill_at(
                lab, point, *(("up", "--verbose", "--model", lab.model_file) if point == POINTS[0] else ["recover"])
            )
            wait_for_azure(lab)
        lab.run("recover")
        assert {node["status"]["nodeInfo"]["kubeletVersion"] for node in assert_all_usable(lab).values()} == {"v1.34.3"}
        assert voting_members(lab, lab.masters()[0]) == members
        assert len(lab.resources("virtualMachineScaleSets")) == 1
        lab.get("configmap", "from-the-start")
        lab.assert_settled()
    finally:
        lab.destroy()


def kill_at(lab, point, *words):
    command = lab.command(*words)
    options = {"cwd": ROOT, "env": lab.environment, "stderr": subprocess.PIPE, "text": True, "start_new_session": True}
    with subprocess.Popen(command, **options) as process:
        lines = []
        for line in process.stderr:
            lines.append(line)
            if point in line:
                for pid in family(process.pid):
                    with suppress(ProcessLookupError):
                        os.kill(pid, signal.SIGKILL)
                return
    pytest.fail(f"The update ended before {point}:\n{''.join(lines[-400:])}")


def wait_for_azure(lab):
    def azure_is_done():
        assert not [item for item in lab.resources() if item["properties"].get("provisioningState", "").endswith("ing")]

    eventually(azure_is_done, 300)
