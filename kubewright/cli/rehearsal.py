"""Turns a model file or a stack of the current project into the lab's stack."""

from collections.abc import Mapping
from dataclasses import dataclass
from ipaddress import IPv4Network
from pathlib import Path
from typing import Any

import yaml

from kubewright.lab import cloud
from kubewright.lab.errors import LabError
from kubewright.lab.session import Lab
from kubewright.model.load import ModelSource, read_data
from kubewright.model.merge import merge
from kubewright.model.normalize import normalize
from kubewright.model.problems import Problems
from kubewright.model.source import from_value

from .surroundings import furnish

_MODEL, _MODEL_FILE, _LOCATION = "kubewright:apiModel", "kubewright:apiModelFile", "azure-native:location"
_OWN_PROGRAM = "from kubewright.components import export_cluster_from_config\n\nexport_cluster_from_config()\n"


@dataclass(frozen=True)
class Rehearsal:
    """`project` is None where there is no Pulumi project, and the lab supplies the standard program."""

    project: Path | None
    source: ModelSource
    location: str

    @classmethod
    def of_model(cls, model: Path) -> "Rehearsal":
        return cls(_find_project(), ModelSource(model.resolve()), cloud.DEFAULT_REGION)

    @classmethod
    def of_stack(cls, stack: str) -> "Rehearsal":
        project = _find_project()
        if project is None:
            raise LabError("There is no Pulumi.yaml here or above. Name a model with --model.")
        config = _read_stack_config(project / f"Pulumi.{stack}.yaml")
        file = project / config[_MODEL_FILE] if config.get(_MODEL_FILE) else None
        return cls(project, ModelSource(file, config.get(_MODEL, {})), config.get(_LOCATION, cloud.DEFAULT_REGION))

    def configure(self, lab: Lab, subnets: Mapping[str, IPv4Network], charts: Path | None) -> None:
        settings = lab.open(charts)
        data = read_data(self.source, Problems())
        given = data["properties"].get("customCloudProfile") or {}
        if own_certificates := given.get("customCloudRootCertificates"):
            settings["properties"]["customCloudProfile"]["customCloudRootCertificates"] += own_certificates
        overlay = normalize(from_value(self.source.overlay or {}), Problems())
        for change in (*furnish(lab, data, data.get("location") or self.location, subnets), settings):
            overlay = merge(overlay, change)
        config = {_LOCATION: self.location, _MODEL: overlay}
        if self.source.file:
            config[_MODEL_FILE] = str(self.source.file)
        program = self.project or lab.folder.root / "program"
        if not self.project:
            program.mkdir(exist_ok=True)
            (program / "__main__.py").write_text(_OWN_PROGRAM)
        lab.engine.configure(program, config)


def _find_project() -> Path | None:
    folders = (Path.cwd(), *Path.cwd().parents)
    return next((f for f in folders if (f / "Pulumi.yaml").is_file() and (f / "__main__.py").is_file()), None)


def _read_stack_config(path: Path) -> dict[str, Any]:
    try:
        config = dict(yaml.safe_load(path.read_bytes())["config"])
    except FileNotFoundError:
        raise LabError(f"There is no {path}. Name another stack with --stack, or a model with --model.") from None
    except yaml.YAMLError as error:
        line = getattr(getattr(error, "problem_mark", None), "line", 0) + 1
        raise LabError(f"{path}:{line}: This is not valid YAML.") from None
    except (KeyError, TypeError, ValueError):
        raise LabError(f"{path} has no config. Set {_MODEL} or {_MODEL_FILE} in it.") from None
    # Pulumi lets a project leave out its own namespace.
    config = {key if ":" in key else f"kubewright:{key}": value for key, value in config.items()}
    if _has_secret([config.get(_MODEL), config.get(_MODEL_FILE)]):
        raise LabError(f"The model in {path} has secrets, which the lab cannot read. Rehearse a copy with --model.")
    return config


def _has_secret(value: object) -> bool:
    if isinstance(value, dict):
        return value.keys() == {"secure"} or any(map(_has_secret, value.values()))
    return isinstance(value, list) and any(map(_has_secret, value))
