"""Finds a stack's clusters in its state, whatever program declared them."""

import json
import shutil
import subprocess

from kubewright.plan.locator import LOCATOR_OUTPUT, Locator

from ..messages import CommandError


class UnreadableStateError(CommandError):
    """Pulumi cannot give the stack's state."""


def export_state(stack: str | None) -> str:
    """The stack's state, with its secrets still encrypted."""
    if not (pulumi := shutil.which("pulumi")):
        raise UnreadableStateError("`pulumi` is not on the PATH, and only it can read the stack's state.")
    command = [pulumi, "--non-interactive", "stack", "export", *([f"--stack={stack}"] if stack else ())]
    result = subprocess.run(command, capture_output=True, text=True)
    if result.returncode:
        raise UnreadableStateError(f"`pulumi stack export` failed: {result.stderr.strip()}")
    return result.stdout


def find_cluster(state: str, name: str | None) -> Locator | None:
    """The cluster of this `dnsPrefix`, or the only one. None if the state has no cluster."""
    resources = json.loads(state)["deployment"].get("resources") or ()
    outputs = (item.get("outputs", {}) for item in resources if item["type"].startswith("kubewright:"))
    stored = [Locator.model_validate_json(each[LOCATOR_OUTPUT]) for each in outputs if LOCATOR_OUTPUT in each]
    chosen = [
        locator for locator in stored if name is None or name.lower() in (locator.cluster, locator.node_group.lower())
    ]
    if stored and len(chosen) != 1:
        known = ", ".join(sorted(f"{locator.cluster} ({locator.node_group})" for locator in stored))
        raise CommandError(
            f"Name one cluster with --cluster, by its dnsPrefix or its node group. The stack has: {known}."
        )
    return chosen[0] if chosen else None
