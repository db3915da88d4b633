"""Ten new clusters of three masters, each under delays and restarts that a seed chooses."""

import random
from functools import partial

import pytest

from kubewright.lab.folder import LabFolder
from kubewright.lab.session import Lab
from tests.support.cluster import assert_all_usable, voting_members
from tests.support.lab import eventually
from tests.support.models import NO_ADDONS

pytestmark = [pytest.mark.booted, pytest.mark.long, pytest.mark.figures, pytest.mark.bench]

EARLY = ("Checking the image", "Applying kernel settings", "Configuring the system")
MASTER_STEPS = (
    *EARLY,
    "Mounting the etcd disk",
    "Deciding how etcd starts",
    "Starting etcd",
    "Starting the API server",
)
RESTARTS = ("reboot {}", "restart-agent {}", "kill {} containerd", "kill {} kubelet", "kill {} etcd")


def delays(dice):
    yield f"late-disk {dice.randint(0, 25)}"
    yield f"slow-cloud-init {dice.randint(0, 8)}"
    yield f"broken-dns {dice.choice(['mirror', 'blob', 'management'])} --seconds {dice.randint(1, 8)}"
    service, status = dice.choice(["mirror", "resource-manager", "blobs", "metadata"]), dice.choice([429, 500, 503])
    yield f"failing-service {service} {status} --seconds {dice.randint(1, 8)}"
    yield f"started-twice {dice.choice(['0/converge', '1/converge', '/admit', '/retire'])}"


def restarts(dice):
    """By the progress line after which each comes. A program is killed only once it has been started."""
    for slot in dice.sample(range(3), 2):
        restart = dice.choice(RESTARTS)
        yield f"-{slot}  converge: {MASTER_STEPS[-1] if 'kill' in restart else dice.choice(MASTER_STEPS)}", restart


@pytest.mark.parametrize("seed", range(10))
def test_a_new_cluster_becomes_ready(new_booted_lab, seed):
    dice, lab = random.Random(seed), new_booted_lab({"A.count": 0, "K.addons": NO_ADDONS})
    lab.write_model()
    Lab(LabFolder(lab.folder)).open()
    try:
        for words in delays(dice):
            lab.run("fault", *words.split())
        struck, chosen = [], dict(restarts(dice))

        def strike(line, node):
            words = chosen.pop(line).format(node)
            lab.run("fault", *words.split())
            struck.append(words)

        updates = 1
        while (result := lab.up_watching({line: partial(strike, line) for line in chosen}, ok=None)).returncode:
            # Azure never learns how a script ended that its machine or agent took with it. Nothing else may fail.
            assert "never reported" in result.text and updates <= 2, result.text[-4000:]
            updates += 1
        assert len(struck) == 2 and len(eventually(lambda: assert_all_usable(lab), 60)) == 3
        assert sorted(voting_members(lab, lab.masters()[0])) == lab.masters()
        print(f"Seed {seed}: Ready after {updates} updates, with {', '.join(struck)}")
    finally:
        lab.destroy()
