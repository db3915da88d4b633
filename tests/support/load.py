"""A client that writes through the load balancer, and a workload that it watches, while a cluster changes."""

import json
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path

from .applications import deployment, disruption_budget
from .clients import running_client
from .cluster import pod_spec

REPLICAS, BUDGET = 2, 1


@dataclass
class Load:
    kubeconfig: Path
    writes: list = field(default_factory=list)

    @property
    def longest_gap(self):
        return max(later["time"] - earlier["time"] for earlier, later in pairwise(self.writes))

    def take_up_kubeconfig(self, lab):
        """As a user does after each stage of a rotation."""
        draft = self.kubeconfig.with_suffix(".draft")
        draft.write_text(lab.outputs()["kubeconfig"])
        draft.replace(self.kubeconfig)


def start_guarded_workload(lab, name="guarded", replicas=REPLICAS, budget=BUDGET):
    lab.apply(deployment(name, pod_spec("sleep inf"), replicas), disruption_budget(name, budget))
    lab.run("kubectl", "rollout", "status", f"deployment/{name}", "--timeout=120s")


@contextmanager
def under_load(lab, name, figure, least_ready=BUDGET):
    """Afterwards every acknowledged write must be there, and the workload must never have been below its budget."""
    load = Load(lab.folder.parent / "writer.conf")
    load.take_up_kubeconfig(lab)
    with running_client(lab, "writer.py", name, load.kubeconfig, name) as lines:
        yield load
    load.writes = [*map(json.loads, lines)]
    stored = lab.kubectl("get", "configmaps", "--selector", f"load={name}", "--output", "name").split()
    assert {f"configmap/{write['name']}" for write in load.writes} <= set(stored)
    assert len(load.writes) > 20 and min(write["ready"] for write in load.writes if "ready" in write) >= least_ready
    figure(f"The longest gap in writes: {name}", 15, load.longest_gap)
