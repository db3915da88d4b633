"""A project's files, as `init` writes them and the lab reads them."""

import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

from kubewright.model.load import ModelSource
from kubewright.model.problems import KeyPath

from .lab.fake_secrets import is_secret, with_made_up_secrets
from .messages import CommandError

MODEL, MODEL_FILE, LOCATION = "kubewright:apiModel", "kubewright:apiModelFile", "azure-native:location"
OVERRIDES = "kubewright:apiModelOverrides"
SUBSCRIPTION = "azure-native:subscriptionId"
PROGRAM = '''"""The Pulumi program: one cluster, from the API model in stack config."""

import gc

# Pulumi's SDKs make many lasting objects, which the collector would scan again and again.
gc.set_threshold(100_000)

from kubewright.components import export_cluster_from_config  # noqa: E402

gc.freeze()
export_cluster_from_config()
'''


class _AsPulumiReads(yaml.SafeLoader):
    """A YAML loader that reads stack files as Pulumi does.

    Pulumi's YAML library keeps `yes`, `on` and `12:30` as text. Like it, this reads 0042 as 34, and says so.
    """

    def construct_object(self, node: yaml.Node, deep: bool = False) -> Any:
        kind, text = node.tag.rpartition(":")[2], str(node.value) if isinstance(node, yaml.ScalarNode) else ""
        if (kind == "bool" and text.lower() not in ("true", "false")) or (kind in ("int", "float") and ":" in text):
            return text
        value = super().construct_object(node, deep)
        if kind in ("int", "float") and str(value) != text:
            place = f"{node.start_mark.name}:{node.start_mark.line + 1}"
            print(f"warning: {place}: Pulumi reads {text} as {value}. Put it in quotes.", file=sys.stderr)
        return value


@dataclass(frozen=True)
class StackFile:
    """A stack's model and region, as its files give them.

    `secrets` are the paths in `source` that hold a made-up value, or none, since no secret is read.
    """

    config: dict[str, Any]
    source: ModelSource
    location: str | None
    secrets: list[KeyPath]


def find_project() -> Path | None:
    folders = (Path.cwd(), *Path.cwd().parents)
    return next((f for f in folders if (f / "Pulumi.yaml").is_file() and (f / "__main__.py").is_file()), None)


def is_standard(project: Path) -> bool:
    """Whether the project runs the standard program, whose only cluster is the one in stack config."""
    return b"export_cluster_from_config()" in (project / "__main__.py").read_bytes()


def required_project() -> Path:
    if project := find_project():
        return project
    raise CommandError("There is no Pulumi.yaml here or above.")


def stack_names(project: Path) -> list[str]:
    return sorted(file.name[7:-5] for file in project.glob("Pulumi.*.yaml"))


def only_stack(project: Path) -> str:
    if len(names := stack_names(project)) != 1:
        raise CommandError(f"Name a stack with --stack. The stacks are: {', '.join(names) or 'none'}.")
    return names[0]


def read_stack(project: Path, stack: str) -> StackFile:
    config = read_stack_config(project, stack)
    if is_secret(config.get(MODEL)):
        raise CommandError(f"All of {MODEL} is one secret, which only Pulumi can read. Make single values secret.")
    overlay, secrets = with_made_up_secrets(config.get(MODEL, {}))
    file, location = project / config[MODEL_FILE] if config.get(MODEL_FILE) else None, config.get(LOCATION)
    overrides, more_secrets = with_made_up_secrets(config.get(OVERRIDES, {}))
    secrets += more_secrets
    source = ModelSource(file, overlay, secret=bool(secrets), layers=(overrides,) if overrides else ())
    return StackFile(config, source, location if isinstance(location, str) else None, secrets)


def read_stack_config(project: Path, stack: str) -> dict[str, Any]:
    """The config of a stack that has a model."""
    config, path = any_stack_config(project, stack), _stack_file(project, stack)
    if not path.is_file():
        names = ", ".join(stack_names(project)) or "none"
        raise CommandError(f"There is no {path}. The stacks are: {names}. Or name a model with --model.")
    if not config.get(MODEL) and not config.get(MODEL_FILE):
        raise CommandError(f"{path} has no model. Set {MODEL} or {MODEL_FILE} in its config.")
    if not isinstance(config.get(MODEL_FILE, ""), str):
        raise CommandError(f"{MODEL_FILE} in {path} must be a file's name, and not a secret.")
    return config


def any_stack_config(project: Path, stack: str) -> dict[str, Any]:
    """The project's config, with the stack's own over it if the stack has a file."""
    path = _stack_file(project, stack)
    shared = {key: _value(entry) for key, entry in _config(project / "Pulumi.yaml").items()}
    return {key: value for key, value in shared.items() if value is not None} | (
        _config(path) if path.is_file() else {}
    )


def _stack_file(project: Path, stack: str) -> Path:
    return project / f"Pulumi.{stack.rpartition('/')[2]}.yaml"


def _config(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            config = dict(dict(yaml.load(file, _AsPulumiReads) or {}).get("config") or {})
    except yaml.YAMLError as error:
        line = getattr(getattr(error, "problem_mark", None), "line", 0) + 1
        raise CommandError(f"{path}:{line}: This is not valid YAML.") from None
    except (TypeError, ValueError):
        raise CommandError(f"{path}: Its config must be an object.") from None
    # Pulumi lets a project leave out its own namespace.
    return {key if ":" in str(key) else f"kubewright:{key}": value for key, value in config.items()}


def _value(entry: object) -> object:
    """The value of a config entry in Pulumi.yaml, which every stack shares."""
    return entry.get("value", entry.get("default")) if isinstance(entry, dict) else entry
