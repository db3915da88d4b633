"""Renders a release as a master would, and gives the result to a real API server as a dry run."""

import json
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from .api_server import LoneApi

Object = dict[str, Any]


@dataclass(frozen=True)
class Trial:
    """One release to try against the API server.

    `bundle` holds releases/NAME and the post-renderer. Without a `chart`, the release is `manifest`.
    """

    name: str
    namespace: str
    bundle: Path
    chart: Path | None
    given_values: str
    manifest: str


@dataclass
class Verdict:
    faults: list[str] = field(default_factory=list)
    objects: int = 0
    images: set[str] = field(default_factory=set)
    containers: set[str] = field(default_factory=set)
    workloads: set[str] = field(default_factory=set)


class _RefusedError(Exception):
    pass


def try_release(api: LoneApi, trial: Trial) -> Verdict:
    verdict = Verdict()
    try:
        objects = _render(api, trial)
        for item in objects:
            for pod in _pods(item):
                verdict.workloads.add(item["metadata"]["name"])
                for container in (*pod["containers"], *(pod.get("initContainers") or ())):
                    verdict.containers.add(container["name"])
                    verdict.images.add(container.get("image", ""))
        verdict.objects = len(objects)
        _submit(api, trial.namespace, objects)
    except _RefusedError as refusal:
        verdict.faults.append(str(refusal))
    if trial.chart:
        values = json.loads((trial.bundle / "releases" / trial.name / "values.json").read_text())
        verdict.faults += [f"The chart has no value {key}." for key in _unknown_values(values, trial.chart)]
    return verdict


def _call(api: LoneApi, *command: str | Path, text_in: str = "", **variables: str) -> str:
    result = api.run(*command, text_in=text_in, **variables)
    if result.returncode:
        raise _RefusedError(result.stderr.strip()[-1500:])
    return result.stdout


def _render(api: LoneApi, trial: Trial) -> list[Object]:
    folder, plugins = trial.bundle / "releases" / trial.name, trial.bundle / "helm"
    if not trial.chart:
        text = _call(api, "bash", plugins / "patch/patch.sh", folder / "patch.json", text_in=trial.manifest)
    else:
        _create(api, _objects(api, _call(api, "helm", "show", "crds", trial.chart)))
        values = ("--values", folder / "values.json", "--values", "-")
        patch = ("--post-renderer", "patch", "--post-renderer-args", folder / "patch.json")
        # Against the server, so that the chart sees its version and its APIs. An earlier try may have left a namespace.
        command = (
            "helm",
            "template",
            "--dry-run=server",
            "--skip-tests",
            "--take-ownership",
            "--namespace",
            trial.namespace,
            *values,
            *patch,
        )
        text = _call(api, *command, trial.name, trial.chart, text_in=trial.given_values, HELM_PLUGINS=str(plugins))
    if objects := _objects(api, text):
        return objects
    raise _RefusedError("It renders no object.")


def _objects(api: LoneApi, manifest: str) -> list[Object]:
    if "kind" not in manifest:
        return []
    stream = _call(
        api, "kubectl", "patch", "--local", "--type=merge", "--patch={}", "-o=json", "-f=-", text_in=manifest
    )
    return list(json.loads(_call(api, "jq", "--slurp", ".", text_in=stream)))


def _as_list(objects: list[Object]) -> str:
    return json.dumps({"apiVersion": "v1", "kind": "List", "items": objects})


def _create(api: LoneApi, objects: list[Object]) -> None:
    """Creates the namespaces and CRDs without which nothing else could be judged."""
    if objects:
        _call(api, "kubectl", "apply", "--server-side", "--force-conflicts", "-f=-", text_in=_as_list(objects))
    if any(item["kind"] == "CustomResourceDefinition" for item in objects):
        _call(api, "kubectl", "wait", "--for=condition=Established", "--all", "crd")


def _submit(api: LoneApi, namespace: str, objects: list[Object]) -> None:
    home = {"apiVersion": "v1", "kind": "Namespace", "metadata": {"name": namespace}}
    _create(api, [home, *(item for item in objects if item["kind"] in ("Namespace", "CustomResourceDefinition"))])
    # Unlike --namespace, this lets an object name another.
    _call(api, "kubectl", "config", "set-context", "--current", f"--namespace={namespace}")
    _call(
        api,
        "kubectl",
        "apply",
        "--server-side",
        "--dry-run=server",
        "--validate=strict",
        "-f=-",
        text_in=_as_list(objects),
    )


def _pods(value: Any) -> Iterator[Object]:
    if isinstance(value, dict) and not str(value.get("apiVersion")).partition("/")[0].count("."):
        if isinstance(value.get("containers"), list):
            yield value
        for key in ("spec", "template", "jobTemplate"):
            yield from _pods(value.get(key))


def _unknown_values(values: Mapping[str, Any], chart: Path) -> list[str]:
    """The values that a chart does not know.

    Helm takes any key in silence. One that no file of the chart holds as a word does nothing.
    """
    words: set[str] = set()
    for path in chart.rglob("*"):
        if path.is_file() and path.suffix in (".yaml", ".yml", ".tpl", ".json", ".conf"):
            words |= set(
                "".join(c if c.isalnum() or c in "-_" else " " for c in path.read_text(errors="replace")).split()
            )
    return list(_absent(values, words, ""))


def _absent(values: Mapping[str, Any], words: Collection[str], prefix: str) -> Iterator[str]:
    for key, value in values.items():
        if key not in words:
            yield prefix + key
        # The keys of these are the user's or Kubernetes's, and the API server judges them.
        elif isinstance(value, dict) and not key.endswith(("Selector", "Env", "ffinity", "Strategy", "Context")):
            yield from _absent(value, words, f"{prefix}{key}.")
