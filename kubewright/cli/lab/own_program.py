"""Rehearses a program that declares its clusters in code, so that the lab knows no model beforehand."""

import json
from pathlib import Path

import yaml

from kubewright.lab import cloud
from kubewright.lab.progress import say
from kubewright.lab.session import Lab
from kubewright.model.problems import Problems
from kubewright.model.reading.merge import merge
from kubewright.model.reading.normalize import normalize
from kubewright.model.reading.parser import from_value

from ..stack_config import LOCATION, MODEL, MODEL_FILE, OVERRIDES, any_stack_config, find_project, is_standard


def own_program(stack: str) -> Path | None:
    """The project here, if it has a program of its own and this stack has no model."""
    project = find_project()
    if project is None or is_standard(project) or any_stack_config(project, stack).keys() & {MODEL, MODEL_FILE}:
        return None
    return project


def configure_own_program(lab: Lab, project: Path, stack: str) -> None:
    """Gives the program its stack's config, with the lab's endpoints as overrides of every model."""
    config = any_stack_config(project, stack)
    if secrets := [key for key, value in config.items() if '"secure":' in json.dumps(value, default=str)]:
        say(f"The lab reads no secret, so it leaves out: {', '.join(secrets)}.")
    # The lab's project is called kubewright, and the provider is the lab's own.
    namespace = f"{yaml.safe_load((project / 'Pulumi.yaml').read_bytes())['name']}:"
    kept = {key: value for key, value in config.items() if key not in secrets and not key.startswith("azure-native:")}
    kept |= {f"kubewright:{key.removeprefix(namespace)}": kept[key] for key in kept if key.startswith(namespace)}
    overrides = merge(normalize(from_value(kept.get(OVERRIDES, {})), Problems()), lab.open())
    lab.engine.configure(project, kept | {LOCATION: config.get(LOCATION, cloud.DEFAULT_REGION), OVERRIDES: overrides})
