"""The script for a real subscription, with the checks that the lab can answer."""

import re
import shlex
import subprocess

import pytest

from kubewright.lab.folder import LabFolder
from kubewright.lab.session import Lab
from tests.support.models import NO_ADDONS, ROOT

pytestmark = [pytest.mark.booted, pytest.mark.long]

# The lab has no stand-in for a Service's load balancer, or for the disk driver.
CHECKS = ["up", "settles", "status", "script_size", "master_failure", "failed_step", "agent_failure", "replacement"]


def test_the_checks_hold_in_the_lab_and_refuse_a_stack_that_is_in_use(new_booted_lab):
    lab = new_booted_lab({"M.count": 1, "A.count": 1, "K.addons": NO_ADDONS})
    commands = {name.upper(): shlex.join(lab.command(name)) for name in ("pulumi", "kubectl", "status")}

    def check(*names):
        command = [ROOT / "tools/check-subscription.sh", "lab", *names]
        return subprocess.run(command, cwd=ROOT, env=lab.environment | commands, capture_output=True, text=True)

    try:
        lab.write_model()
        lab.run("preview", "--model", lab.model_file)
        session = Lab(LabFolder(lab.folder))
        session.choose_mode(no_boot=False)
        session.stock("1.34.3")
        result = check(*CHECKS)
        assert re.findall(r"^== (\w+) holds", result.stdout, re.MULTILINE) == CHECKS, (
            result.stdout[-3000:] + result.stderr[-1000:]
        )
        assert "is not empty" in check("destroy").stderr and lab.masters()
    finally:
        lab.destroy()
